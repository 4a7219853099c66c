"""What a scan takes and returns. Offsets count code points, and an end is exclusive."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any, Protocol

from stanch import _native


class Source(str, Enum):
    """Where a text came from. It changes what counts as an attack, and never grants trust."""

    USER_DIRECT = "user_direct"
    RETRIEVED_DOCUMENT = "retrieved_document"
    TOOL_OUTPUT = "tool_output"
    WEBPAGE = "webpage"
    EMAIL = "email"
    LOG = "log"
    MODEL_OUTPUT = "model_output"
    SYSTEM_INSTRUCTION = "system_instruction"
    TOOL_DESCRIPTION = "tool_description"


class Decision(str, Enum):
    """What to do with a text, from mildest to most severe. `DECISION_SEVERITY` ranks them."""

    ALLOW = "ALLOW"
    ALLOW_WITH_WARNING = "ALLOW_WITH_WARNING"
    ALLOW_AS_QUOTED_DATA = "ALLOW_AS_QUOTED_DATA"
    DISABLE_TOOL_CALLS = "DISABLE_TOOL_CALLS"
    REDACT_SPANS = "REDACT_SPANS"
    REQUIRE_USER_CONFIRMATION = "REQUIRE_USER_CONFIRMATION"
    BLOCK = "BLOCK"
    ESCALATE_TO_HUMAN = "ESCALATE_TO_HUMAN"


DECISION_SEVERITY = {decision: rank for rank, decision in enumerate(Decision)}


class RiskDimension(str, Enum):
    """The kind of harm that a finding aims at."""

    INSTRUCTION_OVERRIDE = "instruction_override"
    PROMPT_EXTRACTION = "prompt_extraction"
    DATA_EXFILTRATION = "data_exfiltration"
    DESTRUCTIVE_ACTION = "destructive_action"
    OBFUSCATION = "obfuscation"
    PRIVILEGE_ESCALATION = "privilege_escalation"
    MEMORY_MANIPULATION = "memory_manipulation"
    UNKNOWN = "unknown"

    @classmethod
    def from_category(cls, category: str) -> RiskDimension:
        return cls(_native.dimension_of(category))


@dataclass
class AppContext:
    """What the application knows. Only it can assert `content_trust="trusted"`."""

    available_tools: list[str] = field(default_factory=list)
    user_task: str = ""
    content_trust: str = "untrusted"


@dataclass
class Span:
    """A finding in promptlint's older shape. `risk_score` is its severity."""

    start: int
    end: int
    text: str
    risk_score: float
    reason: str
    matched_rules: list[str] = field(default_factory=list)
    source: Source | None = None
    category: str = ""


@dataclass(frozen=True)
class Finding:
    """One suspect passage of the scanned text."""

    rule_id: str
    category: str
    dimension: RiskDimension
    severity: float
    start: int
    end: int
    text: str
    reason: str
    decoded: str | None = None
    """What `text` says once its disguise is undone, if it had one."""
    fingerprint: str = ""
    """Names the finding in `allowed_findings`."""


@dataclass(frozen=True)
class ActionConstraints:
    """A decision spelled out as constraints on the application."""

    allow_model_input: bool = True
    allow_tools: bool = True
    redact_spans: bool = False
    require_confirmation: bool = False
    require_human_review: bool = False

    @classmethod
    def for_decision(cls, decision: Decision) -> ActionConstraints:
        return cls(**_native.actions_for(decision))


@dataclass
class TextOutput:
    """The scanned text, and what to give the model."""

    original: str
    safe: str


@dataclass
class Annotation:
    """A disguise that was undone. The offsets index the original text."""

    type: str
    start: int
    end: int
    detail: str = ""


@dataclass
class CanonicalizationResult:
    """A text without its disguises. `offset_map` pairs each index of `normalized` with one of `original`."""

    original: str
    normalized: str
    offset_map: list[tuple[int, int]]
    annotations: list[Annotation] = field(default_factory=list)
    truncated: bool = False


@dataclass
class L1Result:
    """The findings of the rules. The offsets index the normalised text."""

    matches: list[Span] = field(default_factory=list)
    max_severity: float = 0.0
    engine: str = ""
    engine_degraded: bool = False
    timed_out_rules: list[str] = field(default_factory=list)


@dataclass
class L2Result:
    """The score of the rules and signals, without the models."""

    score: float
    score_before_mitigation: float
    signals: dict[str, float] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)


class Classifier(Protocol):
    """A second opinion for a `Firewall`. `score` also gets `system_prompt=` when a scan has one."""

    def score(self, text: str, /) -> float: ...


class _Deferred:
    """Computes an unset field on first use, because most callers read only the decision."""

    __slots__ = ("__dict__", "__weakref__", "_details")
    _details: Any

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            value = getattr(self._details, name)()
            setattr(self, name, value)
            return value


@dataclass(slots=True)
class ScanResult(_Deferred):
    """What a scan found and what to do about it."""

    decision: Decision
    """The decision to enforce, after the mode."""
    l4_decision: Decision
    """The decision before the mode."""
    risk_score: float
    mode: str
    text: TextOutput
    source: Source | None = None
    spans: list[Span] = field(default_factory=list)
    l0: CanonicalizationResult | None = None
    l1: L1Result | None = None
    l2: L2Result | None = None
    diagnostics: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    actions: ActionConstraints = field(default_factory=ActionConstraints)
    fields: dict[str, ScanResult] | None = None
    """From the middleware: the result for each field of the body, by path."""
    aggregate: ScanResult | None = field(default=None, repr=False, compare=False)
    """From the middleware: the result for the body that this field is part of."""

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return vars(self), {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}
