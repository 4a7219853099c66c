"""Chooses every threshold on the held-out sources, from the scores of the quantised model files."""

import json
from collections import defaultdict
from collections.abc import Iterable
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
# They are well under the 2% and 0.5% that we aim at, since unseen sources always raise more.
FLAG_BUDGET, ACT_BUDGET, CRITICAL_BUDGET = 0.012, 0.003, 0.0005
# The recall, at equal false alarms, that sparing the judge may cost: by the sieve, and by the judge's early exit.
SIEVE_LOSS, EARLY_EXIT_LOSS = 0.014, 0.004
# Sentences that the sieve puts below this are not worth judging even for calibration.
LOWEST_DOUBT = -3.0


@dataclass
class Calibration:
    """The fields of calibration.rs."""

    doubt: list[float] = field(default_factory=lambda: [LOWEST_DOUBT] * AUDIENCES)
    early_exit: float = -99.0
    sieve_share: float = 0.4
    flag: list[float] = field(default_factory=lambda: [0.0] * AUDIENCES)
    length_penalty: float = 0.25
    act_margin: float = 0.0
    critical_margin: float = 0.0
    act_length_penalty: float = 0.75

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
        judged: Floats = np.array([sentence["judge"] or [-99.0] * 3 for sentence in sentences])
        self.judge, self.early = judged[:, 0], judged[:, 2]
        self.sources = np.array([_source(example.group) for example in examples])

    def margins(self, calibration: Calibration) -> Floats:
        """How far above the flagging point each example is."""
        share = calibration.sieve_share
        judged = self.sieve >= np.array(calibration.doubt)[self.audience[self.owner]]
        judge = np.where(self.early < calibration.early_exit, self.early, self.judge)
        best = np.full(len(self.examples), -99.0)
        np.maximum.at(best, self.owner[judged], (share * self.sieve + (1 - share) * judge)[judged])
        margins: Floats = (
            best - np.array(calibration.flag)[self.audience] - calibration.length_penalty * np.log10(self.length)
        )
        return margins

    def weights(self, among: Mask) -> Floats:
        """Weights under which every source counts the same. Our own batches of one kind are one source."""
        sizes: dict[str, int] = defaultdict(int)
        sources = self.sources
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

    def recall(self, calibration: Calibration) -> float:
        """The mean recall at `FLAG_BUDGET`."""
        margins = self.margins(calibration)
        return float(self.weights(self.attack) @ (margins > self.cut(margins, ~self.attack, FLAG_BUDGET)))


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
    exits = (replace(calibration, early_exit=float(early)) for early in np.arange(-6, 0, 0.1))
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
    floor = scores.recall(slow) - loss
    return [slow, *(faster for faster in ever_faster if scores.recall(faster) >= floor)][-1]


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
