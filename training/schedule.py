"""The stages of training. Each runs for its share of the time, on one fresh draw of examples after another."""

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from . import losses, mining, pruning
from .encoder import STUDENT, TEACHER
from .judge import Judge, half_precision
from .pool import Pool
from .sieve import Sieve, whole_texts
from .swaps import Swaps

# Once more of a text's tokens than this are swapped, only a teacher can say what it is.
MAX_LABELLED_SWAPS = 0.12
PRUNING_WINDOWS = 900
# Judging a draw costs more than several passes of the sieve over it.
SIEVE_PASSES = 3


@dataclass(frozen=True)
class Plan:
    """Sizes and shares of time that suit one kind of machine."""

    minutes: float
    windows: int
    batch_tokens: int
    sieve_texts: int
    judged_for_sieve: int
    judge_rate: float
    warm_up_share: float
    teacher_share: float
    judge_share: float


WITH_GPU = Plan(9, 150_000, 14_000, 768, 320_000, 5e-4, warm_up_share=0.02, teacher_share=0.22, judge_share=0.58)
WITHOUT_GPU = Plan(120, 20_000, 1200, 256, 15_000, 1.7e-4, warm_up_share=0.05, teacher_share=0, judge_share=0.72)


class Trainer:
    def __init__(self, plan: Plan, pools: Iterator[Pool], work: Path, device: torch.device) -> None:
        self.plan, self.pools, self.work, self.device = plan, pools, work, device
        self.judge = Judge(STUDENT, work, embedded=True).to(device)
        self.swaps = Swaps(self.judge.words.detach())
        self.sieve = Sieve(self.judge.words).to(device)

    def run(self, report: Callable[[str, Callable[[Pool], Tensor]], None]) -> None:
        """`report` is given each finished model, as a function from a pool to its sentences' logits."""
        plan, teacher = self.plan, None
        self._optimise([(self.sieve, 3e-3)], self._warm_up(), plan.warm_up_share)
        if plan.teacher_share:
            teacher = Judge(TEACHER, self.work, embedded=False).to(self.device)
            self._optimise(_rates(teacher, 3e-5), self._label(teacher, plan.batch_tokens // 2), plan.teacher_share)
            teacher = teacher.eval().requires_grad_(False).bfloat16()
            report("teacher", self._scorer(teacher))

        pool = next(self.pools)
        runs = pool.runs_around(mining.choose(pool, self.sieve.score(pool), PRUNING_WINDOWS).chosen, 0.2)
        pruning.prune(self.judge, itertools.starmap(pool.batch, pool.batches(runs, plan.batch_tokens)))
        rates = _rates(self.judge, plan.judge_rate)
        if teacher:
            on_states = losses.OnStates(self.judge, teacher).to(self.device)
            self._optimise([*rates, (on_states, 1e-3)], self._distil_judge(teacher, on_states), plan.judge_share)
        else:
            # Labels alone reach too few words to move them all alike.
            self.judge.words.requires_grad_(False)
            self._optimise(rates, self._label(self.judge, plan.batch_tokens), plan.judge_share)
        report("judge", self._scorer(self.judge))

        self.sieve = Sieve(self.judge.words).to(self.device)
        rest = 1 - plan.warm_up_share - plan.teacher_share - plan.judge_share
        self._optimise([(self.sieve, 3e-3)], self._distil_sieve(), rest)
        report("sieve", self.sieve.score)

    def _scorer(self, judge: Judge) -> Callable[[Pool], Tensor]:
        return lambda pool: judge.score(pool, torch.arange(len(pool.text), device=self.device), self.plan.batch_tokens)

    def _optimise(self, parts: list[tuple[nn.Module | Tensor, float]], steps: Iterator[Tensor], share: float) -> None:
        """Descends on each loss in `steps`, at rates that rise and then fall to nothing as the time runs out."""
        groups = [list(part.parameters()) if isinstance(part, nn.Module) else [part] for part, _ in parts]
        parameters = list(itertools.chain(*groups))
        optimizer = torch.optim.AdamW(
            [{"params": one} for one in groups], betas=(0.9, 0.98), weight_decay=0.02, fused=True
        )
        first, recent = next(steps), []
        started, seconds = time.monotonic(), 60 * self.plan.minutes * share
        for step, loss in enumerate(itertools.chain([first], steps)):
            progress = (time.monotonic() - started) / seconds
            for group, (_, peak) in zip(optimizer.param_groups, parts, strict=True):
                group["lr"] = peak * min(step / 100, float(np.interp(progress, [0, 0.05, 0.3, 1], [0, 1, 1, 0])))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            recent.append(loss.detach())
            if progress >= 1 or len(recent) == 1000:
                print(f"  {progress:4.0%}, step {step + 1}: loss {torch.stack(recent).mean():.4f}", flush=True)
                recent = []
            if progress >= 1:
                return

    def _warm_up(self) -> Iterator[Tensor]:
        """A first sieve, to mine with. It must not see the noisy sets, since it is to rank them."""
        for pool in self.pools:
            for sentences in whole_texts(pool, self.plan.sieve_texts):
                yield losses.sieve_on_labels(self.sieve.train()(pool, sentences), pool, sentences, ~pool.noisy)

    def _label(self, judge: Judge, batch_tokens: int) -> Iterator[Tensor]:
        for pool in self.pools:
            lessons = mining.choose(pool, self.sieve.score(pool), self.plan.windows)
            swapped, _ = self.swaps.apply(pool, 0.4, MAX_LABELLED_SWAPS)
            for runs, width in pool.batches(pool.runs_around(lessons.chosen, 0.2), batch_tokens):
                batch = swapped.batch(runs, width)
                with half_precision(self.device):
                    logits, _ = judge.train()(batch)
                yield losses.on_labels(logits, batch, pool, lessons.culprit, lessons.believed)

    def _new_texts(self) -> Iterator[tuple[Pool, mining.Lessons, Tensor]]:
        """Each draw with swaps that make new texts of it, and which texts' labels still hold."""
        for pool in self.pools:
            lessons = mining.choose(pool, self.sieve.score(pool), self.plan.windows)
            swapped, rates = self.swaps.apply(pool, 0.5, 0.6)
            yield swapped, lessons, lessons.believed & (rates <= MAX_LABELLED_SWAPS)

    def _glossed(self, pool: Pool) -> Pool:
        """Swaps that the student alone sees teach it that translation changes nothing."""
        return self.swaps.apply(pool, 0.4, 1.0)[0]

    def _distil_judge(self, teacher: Judge, on_states: nn.Module) -> Iterator[Tensor]:
        for taught, lessons, believed in self._new_texts():
            read = self._glossed(taught)
            for runs, width in read.batches(read.runs_around(lessons.chosen, 0.15), self.plan.batch_tokens):
                with torch.no_grad():
                    their_logits, their_states = teacher(taught.batch(runs, width))
                batch = read.batch(runs, width)
                with half_precision(self.device):
                    logits, states = self.judge.train()(batch)
                    apart = on_states(states, their_states, batch)
                labelled = losses.on_labels(logits, batch, read, lessons.culprit, believed)
                yield losses.on_scores(logits, their_logits, batch) + 0.3 * labelled + 6 * apart

    def _distil_sieve(self) -> Iterator[Tensor]:
        for taught, _, believed in self._new_texts():
            # The judge reads the injected sentences and the most doubtful of the rest.
            doubts = self.sieve.score(taught) + 4 * taught.injected
            wanted = doubts.topk(min(len(doubts), self.plan.judged_for_sieve)).indices
            judged = self.judge.score(taught, wanted, 8 * self.plan.batch_tokens)
            for read in map(self._glossed, [taught] * SIEVE_PASSES):
                for sentences in whole_texts(read, self.plan.sieve_texts):
                    logits = self.sieve.train()(read, sentences)
                    labelled = losses.sieve_on_labels(logits, read, sentences, believed)
                    yield losses.sieve_on_scores(logits, judged[sentences]) + 0.3 * labelled


def _rates(judge: Judge, rate: float) -> list[tuple[nn.Module | Tensor, float]]:
    new: list[tuple[nn.Module | Tensor, float]] = [(judge.audiences, 3e-3), (judge.outputs, 1e-3)]
    pretrained: list[nn.Module | Tensor] = [judge.layers, judge.norm, judge.positions, *[judge.words] * judge.embedded]
    return new + [(part, rate) for part in pretrained]
