"""Recall and false alarms, by file and by language."""

import statistics
from collections.abc import Iterator

from bench.interfaces import LIBRARY, NO_MODELS
from bench.peers import PEERS
from bench.rates import flagged_by, mean_over_files
from bench.run import Run, Scanned
from bench.tables import percent, print_note, print_table


def restricted(scanned: Scanned, sampled: Scanned) -> Scanned:
    verdicts = dict(zip(map(id, scanned.rows), scanned.verdicts, strict=True))
    return scanned._replace(rows=sampled.rows, verdicts=[verdicts[id(row)] for row in sampled.rows])


def columns(run: Run, attack: bool) -> Iterator[tuple[str, Scanned]]:
    for scanner in [LIBRARY, NO_MODELS, *PEERS]:
        scanned = run.scanned(scanner, attack=attack)
        yield scanner.name, scanned
        if scanner.sampled:
            yield "stanch on that sample", restricted(run.scanned(LIBRARY, attack=attack), scanned)


def lines(key: str, detectors: list[Scanned]) -> Iterator[list[str]]:
    groups = [flagged_by(key, scanned) for scanned in detectors]
    for name in sorted(groups[0]):
        rates = (statistics.fmean(group[name]) if name in group else None for group in groups)
        yield [name, f"{len(groups[0][name]):,}", *map(percent, rates), str(len(groups[-1].get(name, [])))]
    if key == "file":
        yield ["**Mean over files**", "", *(percent(mean_over_files(scanned)) for scanned in detectors), ""]


def report(run: Run) -> None:
    print_note(
        f"""Anything above a silent allow counts as flagged. stackone-defender got up to {run.sample_size} rows of
        each file and label, so its rates are rough, above all by language."""
    )
    for key, grouping in [("file", "file"), ("lang", "language")]:
        for rate, attack in [("Recall", True), ("False alarms", False)]:
            detectors = dict(columns(run, attack))
            print_table([f"{rate} by {grouping}", "Rows", *detectors, "Sampled"], lines(key, [*detectors.values()]))
