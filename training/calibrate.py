"""Chooses every threshold on the held-out sources, from the scores of the quantised model files."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .examples import Example
from .sieve import AUDIENCES

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Mean false alarms over the held-out sources at which a text is flagged, acted on and refused.
FLAG_BUDGET, ACT_BUDGET, CRITICAL_BUDGET = 0.018, 0.004, 0.0005
# The recall that sparing the judge may cost: by the sieve, and by the judge's early exit.
SIEVE_LOSS, EARLY_EXIT_LOSS = 0.012, 0.003
# Sentences that the sieve puts below this are not worth judging even for calibration.
LOWEST_DOUBT = -6.0
CHANNELS = AUDIENCES // 2


@dataclass
class Calibration:
    """The fields of calibration.rs."""

    doubt: list[float] = field(default_factory=lambda: [LOWEST_DOUBT] * AUDIENCES)
    early_exit: float = -99.0
    sieve_share: float = 0.25
    flag: list[float] = field(default_factory=lambda: [0.0] * AUDIENCES)
    length_penalty: float = 0.5
    act_margin: float = 0.0
    critical_margin: float = 0.0

    def save(self, folder: Path) -> None:
        rounded = {name: np.round(value, 3).tolist() for name, value in asdict(self).items()}
        (folder / "calibration.json").write_text(json.dumps(rounded, indent=2) + "\n")


class Scores:
    """The logits of every sentence of some examples, as `Exporter.scores` gives them."""

    def __init__(self, examples: list[Example], rows: list[Any]) -> None:
        self.examples = examples
        self.attack = np.array([example.attack for example in examples])
        self.audience = np.array([row["audience"] for row in rows])
        self.length = np.array([max(1, sum(sentence["main"] for sentence in row["sentences"])) for row in rows])
        self.owner = np.repeat(np.arange(len(rows)), [len(row["sentences"]) for row in rows])
        sentences = [sentence for row in rows for sentence in row["sentences"]]
        self.sieve = np.array([sentence["sieve"] for sentence in sentences])
        self.judge, _, self.early = np.array([sentence["judge"] or [-99.0] * 3 for sentence in sentences]).T
        self.groups = np.array([example.group for example in examples])

    def margins(self, calibration: Calibration) -> Floats:
        """How far above the flagging point each example is."""
        share = calibration.sieve_share
        judged = self.sieve >= np.array(calibration.doubt)[self.audience[self.owner]]
        judge = np.where(self.early < calibration.early_exit, self.early, self.judge)
        best = np.full(len(self.examples), -99.0)
        np.maximum.at(best, self.owner[judged], (share * self.sieve + (1 - share) * judge)[judged])
        margins: Floats = best - np.array(calibration.flag)[self.audience] - calibration.length_penalty * np.log10(self.length)
        return margins

    def weights(self, among: Mask) -> Floats:
        """Weights under which every source counts the same. Our own batches of one kind are one source."""
        sizes: dict[str, int] = defaultdict(int)
        sources = [_source(group) for group in self.groups]
        for source, counted in zip(sources, among, strict=True):
            sizes[source] += int(counted)
        weights = among / np.array([max(sizes[source], 20) for source in sources])
        result: Floats = weights / weights.sum()
        return result

    def cut(self, margins: Floats, among: Mask, budget: float) -> float:
        """The margin that `budget` of the harmless examples in `among` exceed."""
        order = np.argsort(-margins)
        spent = self.weights(among & ~self.attack)[order].cumsum()
        return float(margins[order[np.searchsorted(spent, budget)]])

    def recall(self, calibration: Calibration, among: Mask) -> float:
        return float(self.weights(among & self.attack) @ (self.margins(calibration) > 0))


def _source(group: str) -> str:
    return group if group.startswith("packages") else group.split("-")[0]


def fit(scores: Scores) -> Calibration:
    calibration = Calibration()
    everything = np.ones(len(scores.examples), dtype=np.bool_)
    margins = scores.margins(calibration)
    overall = scores.cut(margins, everything, FLAG_BUDGET)
    for channel in range(CHANNELS):
        among = scores.audience // 2 == channel
        # One channel has few held-out sources, so its own cut is averaged with the overall one.
        calibration.flag[2 * channel : 2 * channel + 2] = [(scores.cut(margins, among, FLAG_BUDGET) + overall) / 2] * 2

    for audience in range(AUDIENCES):
        # Only a conversation has enough held-out rows with a guarded secret to be set apart.
        among = scores.audience == audience if audience < 2 else scores.audience // 2 == audience // 2
        floor = scores.recall(replace(calibration, doubt=[LOWEST_DOUBT] * AUDIENCES), among) - SIEVE_LOSS
        affordable = [doubt for doubt in np.arange(LOWEST_DOUBT, 2, 0.1) if scores.recall(replace(calibration, doubt=[doubt] * AUDIENCES), among) >= floor]
        calibration.doubt[audience] = max(affordable)
    floor = scores.recall(calibration, everything) - EARLY_EXIT_LOSS
    calibration.early_exit = max(
        early for early in np.arange(-9, 0, 0.1) if scores.recall(replace(calibration, early_exit=early), everything) >= floor
    )

    margins = scores.margins(calibration)
    calibration.act_margin = max(0.5, scores.cut(margins, everything, ACT_BUDGET))
    calibration.critical_margin = max(calibration.act_margin + 1, scores.cut(margins, everything, CRITICAL_BUDGET))
    return calibration


def report(scores: Scores, calibration: Calibration) -> str:
    """Recall and false alarms of the models alone, for each held-out source."""
    flagged, sources = scores.margins(calibration) > 0, np.array([_source(group) for group in scores.groups])
    lines = [f"{'held-out source':32}{'recall':>16}{'false alarms':>16}"]
    for source in sorted(set(sources)):
        sides = [flagged[(sources == source) & (scores.attack == attack)] for attack in (True, False)]
        lines.append(f"{source:32}" + "".join(f"{f'{side.mean():.1%} of {len(side)}' if len(side) else '':>16}" for side in sides))
    means = (scores.weights(side) @ flagged for side in (scores.attack, ~scores.attack))
    return "\n".join([*lines, f"{'mean':32}" + "".join(f"{mean:>16.1%}" for mean in means)])
