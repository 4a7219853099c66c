"""Recall and false alarms."""

import statistics
from collections import Counter, defaultdict

from bench.run import Scanned


def flagged_by(key: str, scanned: Scanned) -> dict[str, list[bool]]:
    """Whether each row was flagged, grouped by its `file` or its `lang`."""
    groups = defaultdict(list)
    for row, (flagged, _) in zip(scanned.rows, scanned.verdicts, strict=True):
        groups[row.get(key) or "unknown"].append(flagged)
    return dict(groups)


def mean_over_files(scanned: Scanned) -> float:
    return statistics.fmean(map(statistics.fmean, flagged_by("file", scanned).values()))


def weight_by_score(scanned: Scanned) -> defaultdict[float, float]:
    """What the rows with each score add to the mean over files."""
    sizes = Counter(row["file"] for row in scanned.rows)
    weights: defaultdict[float, float] = defaultdict(float)
    for row, (_, score) in zip(scanned.rows, scanned.verdicts, strict=True):
        weights[score] += 1 / sizes[row["file"]] / len(sizes)
    return weights


def curve(harmless: Scanned, attacks: Scanned) -> list[tuple[float, float]]:
    """Mean false alarms and mean recall, as the threshold falls through every score above zero."""
    alarms, caught = weight_by_score(harmless), weight_by_score(attacks)
    points = [(0.0, 0.0)]
    for score in sorted({*alarms, *caught} - {0.0}, reverse=True):
        points.append((points[-1][0] + alarms[score], points[-1][1] + caught[score]))
    return points
