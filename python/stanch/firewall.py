"""Scanning texts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from stanch import _native, ml
from stanch._result import scan_result
from stanch.types import AppContext, Classifier, ScanResult

__all__ = ["Firewall"]

_PICKLE_VERSION = 1


class Firewall:
    """Screens texts for prompt injection. Build one and share it: it is thread-safe, and it pickles.

    Args:
        mode: `"block"` enforces, `"monitor"` only reports, and `"paranoid"` warns on everything.
        rules_path: A YAML file of rules to add to the built-in ones.
        tool_tiers: `read_only`, `network`, `write` or `elevated`, by tool name.
        unknown_tool_tier: The tier of any other tool that is not built in.
        ml_classifier: A second opinion. Its score can turn `ALLOW` into a warning, and nothing else.
        ml_threshold: The score of `ml_classifier` from which it does.
        models: Whether the embedded models run beside the rules.
        threshold: The risk score from which the embedded models flag a text: 0.3 by default, at most 0.6.
        disabled_rules: Ids of rules that do not run.
        allowed_findings: Fingerprints of findings to pass over.
    """

    def __init__(
        self,
        mode: str = "block",
        rules_path: str | PathLike[str] | None = None,
        tool_tiers: Mapping[str, str] | None = None,
        unknown_tool_tier: str = "write",
        ml_classifier: Classifier | None = None,
        ml_threshold: float = ml.FLAG_LEVEL,
        *,
        models: bool = True,
        threshold: float | None = None,
        disabled_rules: Sequence[str] = (),
        allowed_findings: Sequence[str] = (),
    ) -> None:
        if threshold is None:
            is_embedded = type(ml_classifier) is ml.PromptInjectionClassifier
            threshold = ml.threshold_for(ml_threshold) if is_embedded else _native.FLAG_SCORE
        self.ml_classifier = ml_classifier
        self.ml_threshold = ml_threshold
        self._engine = _native.Firewall(
            {
                "mode": mode,
                "models": models,
                "threshold": threshold,
                "rule_files": [] if rules_path is None else [_native.read_rule_file(rules_path)],
                "disabled_rules": disabled_rules,
                "allowed_findings": allowed_findings,
                "tool_tiers": dict(tool_tiers or {}),
                "unknown_tool_tier": unknown_tool_tier,
            }
        )

    @classmethod
    def from_config(cls, path: str | PathLike[str] | None = None) -> Firewall:
        """The firewall that a `stanch.toml` describes: this one, or else the one that the command would use."""
        firewall = cls()
        firewall._engine = _native.Firewall(_native.load_config(path)["settings"])
        return firewall

    @property
    def mode(self) -> str:
        return str(self._engine.settings()["mode"])

    @mode.setter
    def mode(self, mode: str) -> None:
        self._engine = _native.Firewall({**self._engine.settings(), "mode": mode})

    @property
    def tool_tiers(self) -> dict[str, str]:
        return dict(self._engine.settings()["tool_tiers"])

    @property
    def engine_name(self) -> str:
        return "stanch"

    @property
    def degraded(self) -> bool:
        """Always false, since there is no fallback engine. A single scan reports `diagnostics["degraded"]`."""
        return False

    @property
    def rule_count(self) -> int:
        return self._engine.rule_count()

    def scan(
        self,
        text: str,
        source: str = "user_direct",
        app_context: AppContext | None = None,
        system_prompt: str | None = None,
    ) -> ScanResult:
        """Screen one text, without holding the GIL. `system_prompt` is context, and is not scanned.

        Raises:
            TypeError: `text` is not a string.
            ValueError: The source or trust is unknown, or the text is larger than 64 MiB.
        """
        verdict = self._engine.scan(text, source, circumstances(app_context, system_prompt))
        return self._result(text, verdict, system_prompt)

    def redact(self, text: str, source: str = "retrieved_document") -> str:
        """`text` with each flagged passage replaced by `[REDACTED]`, whatever the decision and the mode.

        It is for a text that is stored, and so outlives the `actions` of a scan. It raises as `scan` does.
        """
        return self._engine.redact(text, source)

    def scan_batch(
        self,
        texts: Iterable[str],
        source: str = "user_direct",
        app_context: AppContext | None = None,
        system_prompt: str | None = None,
        *,
        threads: int | None = None,
    ) -> list[ScanResult]:
        """Screen many texts on all cores, or on `threads`. The results are those of `scan`, in order."""
        if isinstance(texts, str):
            raise TypeError("scan_batch takes several texts; use scan for one")
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1")
        listed = list(texts)
        verdicts = self._engine.scan_batch(listed, source, circumstances(app_context, system_prompt), threads)
        return [self._result(text, verdict, system_prompt) for text, verdict in zip(listed, verdicts, strict=True)]

    def _result(self, text: str, verdict: _native.Verdict, system_prompt: str | None = None) -> ScanResult:
        classifier: Any = self.ml_classifier
        if classifier is None:
            return scan_result(text, verdict)
        if type(classifier) is ml.PromptInjectionClassifier and verdict.ml_score() is not None:
            score = ml.level_of(verdict)
        else:
            score = classifier.score(text, system_prompt=system_prompt) if system_prompt else classifier.score(text)
        return scan_result(text, verdict.classified(float(score), self.ml_threshold))

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        # The settings hold the text of the rule files, so another machine needs none of them.
        return _PICKLE_VERSION, {**vars(self), "_engine": self._engine.settings()}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        version, attributes = state
        if version != _PICKLE_VERSION:
            raise ValueError(f"this release of stanch reads pickled firewalls of version {_PICKLE_VERSION} only")
        vars(self).update(attributes, _engine=_native.Firewall(attributes["_engine"]))


def circumstances(context: AppContext | None, system_prompt: str | None) -> tuple[list[str], str, str, str] | None:
    """The context of a scan, as the engine takes it."""
    if context is None:
        return ([], "", "untrusted", system_prompt) if system_prompt else None
    if isinstance(context.available_tools, str):
        raise TypeError("available_tools is a list of names, not one string")
    return list(context.available_tools or ()), context.user_task or "", context.content_trust, system_prompt or ""
