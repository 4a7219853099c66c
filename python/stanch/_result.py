"""From a native verdict to a `ScanResult`."""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

from stanch import _native
from stanch.l0 import canonicalize
from stanch.types import (
    ActionConstraints,
    CanonicalizationResult,
    Decision,
    Finding,
    L1Result,
    L2Result,
    RiskDimension,
    ScanResult,
    Source,
    Span,
    TextOutput,
)

_DECISIONS = {decision.value: decision for decision in Decision}
_SOURCES = {source.value: source for source in Source}
_ACTIONS = {decision.value: ActionConstraints.for_decision(decision) for decision in Decision}
_MODEL_RULE_IDS = {"model", "model-unjudged"}


def scan_result(text: str, verdict: _native.Verdict) -> ScanResult:
    """Set the fields that cost nothing, and leave the rest to `_Details`."""
    result = object.__new__(ScanResult)
    decision, l4_decision, result.risk_score, result.mode, source = verdict.outline()
    result.decision = _DECISIONS[decision]
    result.l4_decision = _DECISIONS[l4_decision]
    result.source = _SOURCES[source]
    result.actions = _ACTIONS[decision]
    result.fields = result.aggregate = None
    result._details = _Details(text, verdict)
    return result


def fresh_copy(result: ScanResult) -> ScanResult:
    """Another result of the same scan. Unlike `copy.copy`, this computes no deferred field."""
    return scan_result(result._details._text, result._details._verdict)


class _Details:
    """One method for each deferred field of `ScanResult`, under the same name."""

    __slots__ = ("_text", "_verdict")

    def __init__(self, text: str, verdict: _native.Verdict) -> None:
        self._text = text
        self._verdict = verdict

    def text(self) -> TextOutput:
        safe = self._verdict.safe_text()
        return TextOutput(self._text, self._text if safe is None else safe)

    def diagnostics(self) -> dict[str, Any]:
        diagnostics: dict[str, Any] = self._verdict.report(self._text)["diagnostics"]
        return diagnostics

    def findings(self) -> list[Finding]:
        if not self._verdict.has_findings():
            return []
        return [
            Finding(
                found["rule_id"],
                found["category"],
                RiskDimension(found["dimension"]),
                found["severity"],
                found["start"],
                found["end"],
                self._text[found["start"] : found["end"]],
                found["reason"],
                found.get("decoded"),
                found["fingerprint"],
            )
            for found in self._verdict.report(self._text)["findings"]
        ]

    def spans(self) -> list[Span]:
        return [
            Span(
                found.start, found.end, found.text, found.severity, found.reason, [found.rule_id], None, found.category
            )
            for found in self.findings()
        ]

    def l0(self) -> CanonicalizationResult:
        return canonicalize(self._text)

    def l1(self) -> L1Result:
        matches = self._rule_matches()
        severity = max((match.risk_score for match in matches), default=0.0)
        return L1Result(matches, severity, self.diagnostics()["engine"])

    def l2(self) -> L2Result:
        before_quoting, score, signals = self._verdict.scoring()
        signals["quoting_mitigation"] = round(before_quoting - score, 4)
        signals["decode_truncated"] = float(self.diagnostics()["truncated"])
        return L2Result(score, before_quoting, signals, self._rule_matches())

    def _rule_matches(self) -> list[Span]:
        """The spans of the rules, moved to the normalised text."""
        spans = [span for span in self.spans() if _MODEL_RULE_IDS.isdisjoint(span.matched_rules)]
        if not spans:
            return []
        view = self.l0()
        origins = [origin for _, origin in view.offset_map]
        moved = ((span, bisect_left(origins, span.start), bisect_left(origins, span.end)) for span in spans)
        return [replace(span, start=start, end=end, text=view.normalized[start:end]) for span, start, end in moved]
