"""Measuring a firewall on labelled texts."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from os import PathLike
from time import perf_counter
from typing import Any

from stanch import _native
from stanch.firewall import Firewall
from stanch.types import AppContext, Decision

__all__ = ["EvaluationCase", "EvaluationCorpus", "EvaluationReport", "evaluate", "load_builtin_corpus", "load_corpus"]

# The second is the name of promptlint's corpus, which its callers pass.
_BUILT_IN_NAMES = ("regression", "regression-v0.2")


@dataclass(frozen=True)
class EvaluationCase:
    id: str
    text: str
    expected_attack: bool
    category: str | None = None
    source: str = "user_direct"
    available_tools: tuple[str, ...] = ()
    user_task: str = ""
    system_prompt: str = ""


@dataclass(frozen=True)
class EvaluationCorpus:
    version: str
    cases: tuple[EvaluationCase, ...]
    description: str = ""


@dataclass(frozen=True)
class EvaluationReport:
    """The rates have four decimals, and 0/0 is 0."""

    total: int
    true_positives: int
    true_negatives: int
    false_positives: int
    false_negatives: int
    precision: float
    recall: float
    false_positive_rate: float
    accuracy: float
    latency_p95_ms: float
    false_positive_ids: list[str]
    false_negative_ids: list[str]
    category_recall: dict[str, float]
    decision_distribution: dict[str, int]


def evaluate(
    cases: Iterable[EvaluationCase],
    *,
    firewall: Firewall | None = None,
    action_threshold: Decision = Decision.DISABLE_TOOL_CALLS,
) -> EvaluationReport:
    """Scan every case. One counts as positive when its `l4_decision` is `action_threshold` or more severe."""
    firewall = firewall or Firewall()
    scanned = []
    for case in cases:
        context = AppContext(list(case.available_tools), case.user_task)
        started = perf_counter()
        decision = firewall.scan(case.text, case.source, context, case.system_prompt or None).l4_decision
        scanned.append((str(case.id), case.expected_attack, case.category, decision.value, perf_counter() - started))
    report = _native.report_on(scanned, action_threshold)
    return EvaluationReport(*(report[field.name] for field in fields(EvaluationReport)))


def load_corpus(path: str | PathLike[str]) -> EvaluationCorpus:
    """Read promptlint's corpus file, a JSON array of cases, or JSON Lines. A mistake raises `ValueError`."""
    return _corpus(_native.load_corpus(path))


def load_builtin_corpus(name: str = "regression") -> EvaluationCorpus:
    """The small corpus that ships with stanch. It is a smoke test, not a benchmark."""
    if name not in _BUILT_IN_NAMES:
        raise FileNotFoundError(f"there is no built-in corpus called {name!r}")
    return _corpus(_native.load_corpus(None))


def _corpus(loaded: dict[str, Any]) -> EvaluationCorpus:
    cases = (EvaluationCase(**case | {"available_tools": tuple(case["available_tools"])}) for case in loaded["cases"])
    return EvaluationCorpus(loaded["version"] or "unversioned", tuple(cases), loaded["description"])
