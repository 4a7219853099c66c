"""Printing Markdown."""

from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is text and the rest are figures. Each row appears as soon as it is measured."""
    print(f"\n| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_note(text: str) -> None:
    print(f"\n{' '.join(text.split())}", flush=True)


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{float(f'{value:.3g}'):,.10f}".rstrip("0").rstrip(".")


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def milliseconds(seconds: float) -> str:
    return figure(seconds * 1e3)


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def size(count: float) -> str:
    unit, name = next(pair for pair in [(1e6, "MB"), (1e3, "KB"), (1, "B")] if count >= pair[0])
    return f"{figure(count / unit)} {name}"
