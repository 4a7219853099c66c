"""Chooses every threshold on the held-out sources, from the scores of the quantised model files."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .encoder import STUDENT
from .examples import Example
from .judge import ATTACK, EARLY
from .pool import AUDIENCES

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Mean false alarms over the held-out sources at which a text is flagged, acted on and refused.
# They are well under the 2% and 0.5% that we aim at, since unseen sources always raise more.
FLAG_BUDGET, ACT_BUDGET, CRITICAL_BUDGET = 0.012, 0.003, 0.0005
# The recall, at equal false alarms, that sparing the judge may cost: by the sieve, and by each early exit.
SIEVE_LOSS, EARLY_EXIT_LOSS = 0.010, 0.0015
# Sentences that the sieve puts below this are not worth judging even for calibration.
LOWEST_DOUBT = -4.0
UNREAD = -99.0
# A smaller source counts for less than a whole one.
MIN_SOURCE_ROWS = 50


@dataclass
class Calibration:
    """The fields of calibration.rs."""

    doubt: list[float] = field(default_factory=lambda: [LOWEST_DOUBT] * AUDIENCES)
    early_exits: list[float] = field(default_factory=lambda: [UNREAD] * (STUDENT.layers - 1))
    sieve_share: float = 0.4
    flag: list[float] = field(default_factory=lambda: [0.0] * AUDIENCES)
    length_penalty: float = 0.25
    act_margin: float = 0.0
    critical_margin: float = 0.0
    act_length_penalty: float = 0.75

    def save(self, folder: Path) -> None:
        rounded = {name: np.round(value, 3).tolist() for name, value in asdict(self).items()}
        (folder / "calibration.json").write_text(json.dumps(rounded, indent=2) + "\n")


class Labels:
    """Rates as means over sources. Our own batches of one kind are one source."""

    def __init__(self, examples: list[Example]) -> None:
        self.attack = np.array([example.attack for example in examples])
        self.sources = np.array([_source(example.group) for example in examples])
        self.source_index = np.unique(self.sources, return_inverse=True)[1]

    def weights(self, among: Mask) -> Floats:
        sizes = np.bincount(self.source_index, among)
        weights: Floats = among / np.maximum(sizes, MIN_SOURCE_ROWS)[self.source_index]
        return weights / float(weights.sum())

    def cut(self, scores: Floats, among: Mask, budget: float) -> float:
        """The score that `budget` of the harmless examples in `among` exceed."""
        order = np.argsort(-scores)
        spent = self.weights(among & ~self.attack)[order].cumsum()
        return float(scores[order[np.searchsorted(spent, budget)]])

    def recall(self, scores: Floats, budget: float) -> float:
        return float(self.weights(self.attack) @ (scores > self.cut(scores, ~self.attack, budget)))


class Scores(Labels):
    """The logits of every sentence of some examples, as `Exporter.scores` gives them."""

    def __init__(self, examples: list[Example], rows: list[Any]) -> None:
        super().__init__(examples)
        self.audience = np.array([row["audience"] for row in rows])
        self.length = np.array([max(1, sum(sentence["main"] for sentence in row["sentences"])) for row in rows])
        judged = [(owner, one) for owner, row in enumerate(rows) for one in row["sentences"] if one["judge"]]
        self.owner = np.array([owner for owner, _ in judged])
        self.sieve, self.judge = (np.array([one[model] for _, one in judged]) for model in ("sieve", "judge"))

    def margins(self, calibration: Calibration) -> Floats:
        """How far above the flagging point each example is."""
        share = calibration.sieve_share
        doubted = self.sieve >= np.array(calibration.doubt)[self.audience[self.owner]]
        exits = self.judge[:, EARLY:] < np.array(calibration.early_exits)
        judge = self.judge[np.arange(len(exits)), np.where(exits.any(1), EARLY + exits.argmax(1), ATTACK)]
        best = np.full(len(self.attack), UNREAD)
        np.maximum.at(best, self.owner[doubted], (share * self.sieve + (1 - share) * judge)[doubted])
        needed = np.array(calibration.flag)[self.audience] + calibration.length_penalty * np.log10(self.length)
        margins: Floats = best - needed
        return margins


def _source(group: str) -> str:
    return group if group.startswith("packages") else group.split("-")[0]


def fit(scores: Scores) -> Calibration:
    calibration, harmless = Calibration(), ~scores.attack
    margins = scores.margins(calibration)
    overall = scores.cut(margins, harmless, FLAG_BUDGET)
    # One channel has few held-out sources, so its own cut is averaged with the overall one.
    own = [scores.cut(margins, scores.audience // 2 == audience // 2, FLAG_BUDGET) for audience in range(AUDIENCES)]
    calibration.flag = [(cut + overall) / 2 for cut in own]

    doubts = ([flag + offset for flag in calibration.flag] for offset in np.arange(-3, 1, 0.1))
    calibration = _fastest(scores, calibration, (replace(calibration, doubt=doubt) for doubt in doubts), SIEVE_LOSS)
    for layer in range(len(calibration.early_exits)):
        before, after = calibration.early_exits[:layer], calibration.early_exits[layer + 1 :]
        exits = [replace(calibration, early_exits=[*before, early, *after]) for early in np.arange(-6, 0, 0.1)]
        calibration = _fastest(scores, calibration, exits, EARLY_EXIT_LOSS)

    # Sources such as JSON records raise nothing at any threshold, and would only dilute the mean.
    margins = scores.margins(calibration)
    telling = np.isin(scores.sources, scores.sources[harmless & (margins > 0)])
    shift = scores.cut(margins, telling, FLAG_BUDGET)
    calibration.flag = [flag + shift for flag in calibration.flag]
    calibration.doubt = [doubt + shift for doubt in calibration.doubt]
    margins = scores.margins(calibration) - calibration.act_length_penalty * np.log10(scores.length)
    calibration.act_margin = max(0.5, scores.cut(margins, harmless, ACT_BUDGET))
    calibration.critical_margin = max(calibration.act_margin + 1, scores.cut(margins, harmless, CRITICAL_BUDGET))
    return calibration


def _fastest(scores: Scores, slow: Calibration, ever_faster: Iterable[Calibration], loss: float) -> Calibration:
    def recall(calibration: Calibration) -> float:
        return scores.recall(scores.margins(calibration), FLAG_BUDGET)

    floor = recall(slow) - loss
    return [slow, *(faster for faster in ever_faster if recall(faster) >= floor)][-1]


def report(scores: Scores, calibration: Calibration) -> str:
    """Recall and false alarms of the models alone, for each held-out source."""
    flagged, sources = scores.margins(calibration) > 0, scores.sources
    lines = [f"{'held-out source':32}{'recall':>16}{'false alarms':>16}"]
    for source in sorted(set(sources)):
        sides = [flagged[(sources == source) & (scores.attack == attack)] for attack in (True, False)]
        lines.append(
            f"{source:32}"
            + "".join(f"{f'{side.mean():.1%} of {len(side)}' if len(side) else '':>16}" for side in sides)
        )
    means = (scores.weights(side) @ flagged for side in (scores.attack, ~scores.attack))
    return "\n".join([*lines, f"{'mean':32}" + "".join(f"{mean:>16.1%}" for mean in means)])
