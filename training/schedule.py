"""The rounds of training. Each draws fresh examples and ends in a checkpoint."""

import random
from pathlib import Path

import numpy as np
import torch

from . import pruning, public, sieve, tuning
from .examples import Example
from .export import Document, Exporter
from .judge import Judge, Layer
from .sources import Sources

WARM_ROUNDS, JUDGE_ROUNDS, DISTIL_ROUNDS = 2, 7, 3
ROUNDS = WARM_ROUNDS + JUDGE_ROUNDS + DISTIL_ROUNDS
WINDOWS_PER_ROUND = 20_000
TAUGHT_PER_ROUND = 10_000
NOISY_SHARE = 0.28
# The judge is pruned once a round of tuning has shown which neurons this task uses.
PRUNING_ROUND, PRUNING_WINDOWS = WARM_ROUNDS + 1, 900


class Training:
    def __init__(self, sources: Sources, exporter: Exporter, work: Path) -> None:
        torch.manual_seed(0)
        self.sources, self.exporter, self.work = sources, exporter, work
        self.sieve, self.judge = sieve.Sieve(work), Judge(work)
        self.sieve_optimizer = sieve.optimizer_for(self.sieve)
        self.judge_optimizer = tuning.optimizer_for(self.judge)
        self.round = 0
        # Until a sieve trained without them has ranked them, none of the noisy attacks is trusted.
        self.noisy = [example for example in sources.shared if example.attack and example.group in public.NOISY]
        self.dropped = set(self.noisy)
        self.checkpoint = work / "checkpoint.pt"
        if self.checkpoint.exists():
            state = torch.load(self.checkpoint)
            if state["round"] > PRUNING_ROUND:
                for layer in self.judge.layers:
                    assert isinstance(layer, Layer)
                    pruning.narrow(layer)
                self.judge_optimizer = tuning.optimizer_for(self.judge)
            for name in _STATEFUL:
                getattr(self, name).load_state_dict(state[name])
            self.round, self.dropped = state["round"], {self.noisy[index] for index in state["dropped"]}

    def run_round(self) -> str:
        random.seed(self.round)
        torch.manual_seed(self.round)
        documents = self.exporter.documents(self.sources.mixture(self.dropped).draw(self.round))
        if self.round < WARM_ROUNDS:
            summary = self._warm(documents)
        elif self.round < WARM_ROUNDS + JUDGE_ROUNDS:
            summary = self._tune(documents, self.round - WARM_ROUNDS)
        else:
            summary = self._distil(documents, self.round - WARM_ROUNDS - JUDGE_ROUNDS)
        self.round += 1
        self.sieve.save(self.work)
        self.judge.save(self.work)
        state = {name: getattr(self, name).state_dict() for name in _STATEFUL}
        dropped = [index for index, example in enumerate(self.noisy) if example in self.dropped]
        torch.save(state | {"round": self.round, "dropped": dropped}, self.checkpoint)
        return f"round {self.round} of {ROUNDS}, {len(documents)} texts: {summary}"

    def _warm(self, documents: list[Document]) -> str:
        loss = sieve.train_round(self.sieve, self.sieve_optimizer, [(document, None) for document in documents], (1, 1))
        if self.round == WARM_ROUNDS - 1:
            self.dropped = self._least_suspect()
        return f"sieve loss {loss:.3f}"

    def _least_suspect(self) -> set[Example]:
        dropped = set()
        for group in public.NOISY:
            documents = self.exporter.documents([example for example in self.noisy if example.group == group])
            order = np.argsort([logits.max() for logits in self.sieve.score(documents)])
            dropped |= {documents[index].example for index in order[: int(len(order) * NOISY_SHARE)]}
        return dropped

    def _tune(self, documents: list[Document], step: int) -> str:
        """The sieve mines this round's hard windows before it has seen them, and then learns from them too."""
        written = {example.group for example in self.sources.written}
        windows = tuning.choose_windows(documents, self.sieve.score(documents), WINDOWS_PER_ROUND, written)
        if self.round == PRUNING_ROUND:
            kept = pruning.prune(self.judge, random.sample(windows, PRUNING_WINDOWS))
            self.judge_optimizer = tuning.optimizer_for(self.judge)
            print("variance kept by pruning:", np.round(kept, 2), flush=True)
        sieve_loss = sieve.train_round(
            self.sieve, self.sieve_optimizer, [(document, None) for document in documents], (0.8, 0.4)
        )
        start, end = np.interp([step, step + 1], [0, 1, 2, 4, JUDGE_ROUNDS], [0.3, 1, 1.1, 0.62, 0.02])
        judge_loss = tuning.train_round(self.judge, self.judge_optimizer, windows, (start, end))
        return f"sieve loss {sieve_loss:.3f}, judge loss {judge_loss:.3f} on {sum(map(len, windows))} tokens"

    def _distil(self, documents: list[Document], step: int) -> str:
        taught = tuning.teach(self.judge, documents, self.sieve.score(documents), TAUGHT_PER_ROUND)
        start, end = np.interp([step, step + 1], [0, DISTIL_ROUNDS], [0.6, 0.01])
        loss = sieve.train_round(
            self.sieve, self.sieve_optimizer, list(zip(documents, taught, strict=True)), (start, end)
        )
        return f"distilled sieve loss {loss:.3f}"


_STATEFUL = ("sieve", "judge", "sieve_optimizer", "judge_optimizer")
