"""Undoing disguises, with a way back to the original text."""

from collections.abc import Iterable
from dataclasses import replace

from stanch import _native
from stanch.types import Annotation, CanonicalizationResult, Span

__all__ = ["canonicalize", "project_span_ranges", "translate_spans"]


def canonicalize(text: str, *, max_decode_passes: int = 4) -> CanonicalizationResult:
    """Fold lookalike and invisible characters, and decode percent, entity and backslash escapes."""
    if max_decode_passes < 1:
        raise ValueError("max_decode_passes must be at least 1")
    normalized, origins, notes, truncated = _native.canonicalize(text, max_decode_passes)
    annotations = [Annotation(kind, start, end, f"U+{ord(text[start]):04X}") for kind, start, end in notes]
    return CanonicalizationResult(text, normalized, list(enumerate(origins)), annotations, truncated)


def translate_spans(l0: CanonicalizationResult, spans: Iterable[Span]) -> list[Span]:
    """Move spans of the normalised text to the original text."""
    moved = ((span, *_original_range(l0, span)) for span in spans)
    return [replace(span, start=start, end=end, text=l0.original[start:end]) for span, start, end in moved]


def project_span_ranges(l0: CanonicalizationResult, spans: Iterable[Span]) -> list[tuple[int, int]]:
    """The ranges of the original text under spans of the normalised text, with those that touch merged."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(_original_range(l0, span) for span in spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _original_range(l0: CanonicalizationResult, span: Span) -> tuple[int, int]:
    def origin(index: int) -> int:
        return l0.offset_map[index][1] if index < len(l0.offset_map) else len(l0.original)

    # One character can expand to several, and a span may end among them.
    last = origin(span.end - 1) + 1 if span.end > span.start else 0
    return origin(span.start), min(max(origin(span.end), last), len(l0.original))
