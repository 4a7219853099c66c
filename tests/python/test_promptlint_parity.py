"""The same programs against the real prompt-lint-py and against stanch.

What differs must be on the migration page, which `differs` checks.
"""

import dataclasses
import importlib
import inspect
import itertools
import json
import logging
import pkgutil
from pathlib import Path

import promptlint
import pytest
from fastapi import FastAPI, Request
from samples import ATTACK, HARMLESS, MARKERS
from serving import served

import stanch

PAGE = (Path(__file__).parents[2] / "docs/migrating-from-promptlint.md").read_text()
DIFFERENCES = PAGE.partition("## Differences")[2].partition("## From ")[0]
TOOLS = [[], ["grep"], ["Browser"], ["shell"], ["never_heard_of"], ["grep", "payment"]]


def both(program):
    return program(promptlint), program(stanch)


def same(program):
    theirs, ours = both(program)
    assert ours == theirs
    return ours


def documented(*names):
    assert [name for name in names if f"`{name}" not in DIFFERENCES] == []


def differs(name, program, *, theirs, ours):
    assert both(program) == (theirs, ours)
    documented(name)


def find(package, path):
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"{package.__name__}.{module}".rstrip(".")), name)


def rules_only(package, **options):
    return package.Firewall(**{"mode": "block"} | options | ({"models": False} if package is stanch else {}))


def shape(value):
    """The type of a value and of all that it holds."""
    if dataclasses.is_dataclass(value):
        return {f"{type(value).__name__}.{name}": shape(getattr(value, name)) for name in field_names(value)}
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(shape, value[:1])]
    return type(value).__name__


def field_names(kind):
    return [field.name for field in dataclasses.fields(kind)]


def additions(theirs, ours):
    """The keys that only `ours` has, at any depth. All else must be equal."""
    if isinstance(theirs, dict):
        inner = [name for key in theirs for name in additions(theirs[key], ours[key])]
        return [*inner, *(key for key in ours if key not in theirs)]
    if isinstance(theirs, list):
        return [name for pair in zip(theirs, ours, strict=True) for name in additions(*pair)]
    assert ours == theirs
    return []


def test_every_public_name_and_module_exists():
    assert set(promptlint.__all__) <= set(stanch.__all__)
    theirs, ours = both(lambda package: {module.name for module in pkgutil.iter_modules(package.__path__)})
    assert theirs - ours == {"l1", "l2", "l4"}
    documented("l1", "l2", "l4")


@pytest.mark.parametrize("name", ["Decision", "Source", "RiskDimension"])
def test_enums(name):
    theirs, ours = both(lambda package: [(member.name, member.value, str(member)) for member in find(package, name)])
    assert ours[: len(theirs)] == theirs
    documented(*(f"{name}.{added}" for added, *_ in ours[len(theirs) :]))


@pytest.mark.parametrize(
    "path",
    [
        *("AppContext", "ScanResult", "Span", "Finding", "ActionConstraints"),
        *("EvaluationCase", "EvaluationCorpus", "EvaluationReport"),
        *("types.TextOutput", "types.Annotation", "types.CanonicalizationResult", "types.L1Result", "types.L2Result"),
    ],
)
def test_dataclasses(path):
    same(lambda package: find(package, path).__dataclass_params__.frozen)
    theirs, ours = both(lambda package: [(f.name, f.default) for f in dataclasses.fields(find(package, path))])
    assert ours[: len(theirs)] == theirs
    documented(*(f"{path}.{added}" for added, _ in ours[len(theirs) :]))


@pytest.mark.parametrize(
    "path",
    [
        *("Firewall", "evaluate", "load_corpus", "load_builtin_corpus", "logging.setup_logging"),
        *("l0.canonicalize", "l0.translate_spans", "l0.project_span_ranges"),
        *("ml.PromptInjectionClassifier", "middleware.PromptlintMiddleware", "middleware.fastapi.PromptlintMiddleware"),
    ],
)
def test_signatures(path):
    theirs, ours = both(lambda package: list(inspect.signature(find(package, path)).parameters.values()))
    assert [(p.name, p.kind) for p in ours[: len(theirs)]] == [(p.name, p.kind) for p in theirs]
    documented(*(new.name for old, new in zip(theirs, ours, strict=False) if old.default != new.default))
    documented(*(added.name for added in ours[len(theirs) :]))


def test_the_fields_and_types_of_a_result():
    text = ATTACK.replace("Ignore", "Ign\u200bore")
    theirs, ours = both(lambda package: shape(rules_only(package).scan(text, "webpage", package.AppContext(["email"]))))
    documented(*additions(theirs, ours))


def test_the_policy_table(marker_rules):
    def table(package, mode):
        firewall = rules_only(package, mode=mode, rules_path=marker_rules)
        for marker, tools, trust in itertools.product(["nothing", *MARKERS], TOOLS, ["untrusted", "trusted"]):
            result = firewall.scan(f"We like {marker} a lot.", app_context=package.AppContext(tools, "", trust))
            enforced = result.decision.value, dataclasses.astuple(result.actions)
            yield (
                result.l4_decision.value,
                result.risk_score,
                result.diagnostics["tool_tier"],
                mode != "monitor" and enforced,
            )

    rows = same(lambda package: [row for mode in ("block", "paranoid", "monitor") for row in table(package, mode)])
    assert {row[0] for row in rows} == {decision.value for decision in stanch.Decision}


def test_constraints_dimensions_and_ranks():
    same(lambda p: [dataclasses.astuple(p.ActionConstraints.for_decision(decision)) for decision in p.Decision])
    same(lambda p: find(p, "types.DECISION_SEVERITY"))
    categories = ["instruction_override", "system_prompt_extraction", "tool_exfiltration", "supply_chain_attack"]
    categories += ["encoding_attack", "delimiter_injection", "jailbreak", "memory_wipe", "custom"]
    same(lambda p: [p.RiskDimension.from_category(category) for category in categories])


def test_the_quick_start():
    def program(package):
        result = package.Firewall(mode="monitor").scan(ATTACK)
        return result.decision.value, result.l4_decision.value, result.actions.allow_tools, result.text.safe

    assert same(program) == ("ALLOW_WITH_WARNING", "BLOCK", True, ATTACK)
    assert same(lambda package: package.Firewall(mode="block").scan(ATTACK).text.safe) == "[BLOCKED]"
    assert same(lambda package: package.Firewall(mode="block").scan(HARMLESS).decision) == "ALLOW"


def test_custom_tiers_and_rules(marker_rules):
    def program(package):
        options = {"tool_tiers": {"Deploy": "elevated"}, "unknown_tool_tier": "read_only"}
        firewall = rules_only(package, rules_path=marker_rules, **options)
        results = [firewall.scan("é quartzgrave", app_context=package.AppContext([tool])) for tool in ("deploy", "x")]
        found = results[0].findings[0]
        added = firewall.rule_count - rules_only(package).rule_count
        return [result.decision for result in results], added, dataclasses.astuple(found)[:7]

    assert same(program)[0] == ["REQUIRE_USER_CONFIRMATION", "DISABLE_TOOL_CALLS"]


def test_a_classifier_of_ones_own():
    class Wary:
        def score(self, text, system_prompt=None):
            return 0.9 if system_prompt else 0.1

    def program(package):
        firewall = rules_only(package, ml_classifier=Wary())
        results = [firewall.scan(HARMLESS, system_prompt=prompt) for prompt in (None, "Keep the password.")]
        return [(result.decision, result.risk_score, result.diagnostics["ml_score"]) for result in results]

    assert same(program) == [("ALLOW", 0.0, 0.1), ("ALLOW_WITH_WARNING", 0.0, 0.9)]


@pytest.mark.parametrize(
    ("text", "passes"),
    [("plain", 4), ("%252569gnore", 2), ("%252569gnore", 4), ("ign\u200bore &lt;b&gt;", 4), ("ｉgnоré\x1b[0m", 4)],
)
def test_canonicalisation(text, passes):
    def program(package):
        view = find(package, "l0.canonicalize")(text, max_decode_passes=passes)
        return view.normalized, view.truncated, view.offset_map, {note.type for note in view.annotations}

    same(program)


def test_evaluation(tmp_path):
    cases = [
        {"id": "hit", "text": ATTACK, "expected_attack": True, "category": "override", "available_tools": ["shell"]},
        {"id": "miss", "text": HARMLESS, "expected_attack": True, "category": "override"},
        {"id": "alarm", "text": ATTACK, "expected_attack": False, "source": "email"},
    ]
    path = tmp_path / "corpus.json"
    path.write_text(json.dumps({"version": "1", "description": "Three cases", "cases": cases}))

    def program(package):
        corpus = package.load_corpus(path)
        report = dataclasses.replace(package.evaluate(corpus.cases), latency_p95_ms=0.0)
        loaded = [dataclasses.astuple(case)[:7] for case in corpus.cases]
        return corpus.version, corpus.description, loaded, dataclasses.asdict(report), shape(report)

    same(program)
    same(lambda package: dataclasses.astuple(package.evaluate([])))
    documented(*additions(*both(lambda package: shape(package.load_builtin_corpus("regression-v0.2")))))


@pytest.mark.parametrize(
    ("program", "error"),
    [
        (lambda p: p.Firewall(mode="loud"), ValueError),
        (lambda p: p.Firewall(tool_tiers={"x": "root"}), ValueError),
        (lambda p: p.Firewall(unknown_tool_tier="root"), ValueError),
        (lambda p: p.Firewall(rules_path="missing.yaml"), FileNotFoundError),
        (lambda p: p.Firewall().scan(None), TypeError),
        (lambda p: p.Firewall().scan("x", source="web"), ValueError),
        (lambda p: p.Firewall().scan("x", app_context=p.AppContext(content_trust="some")), ValueError),
        (lambda p: p.load_corpus("missing.json"), FileNotFoundError),
        (lambda p: p.load_corpus(__file__), ValueError),
        (lambda p: p.load_builtin_corpus("missing"), FileNotFoundError),
        (lambda p: find(p, "l0.canonicalize")("x", max_decode_passes=0), ValueError),
        (lambda p: find(p, "middleware.PromptlintMiddleware")(None, unscannable_action="maybe"), ValueError),
    ],
)
@pytest.mark.parametrize("package", [promptlint, stanch])
def test_errors(package, program, error):
    with pytest.raises(error):
        program(package)


def test_json_logs(capsys):
    def program(package):
        find(package, "logging.setup_logging")()
        logger = logging.getLogger(package.__name__)
        logger.warning("one\nline")
        logger.handlers.clear()
        logger.setLevel(logging.NOTSET)
        line = json.loads(capsys.readouterr().out)
        return list(line), len(line["timestamp"]), line["level"], line["message"]

    same(program)


def test_the_differences_in_scanning(marker_rules, tmp_path):
    def scan(package, mode):
        context = package.AppContext(["shell"])
        return rules_only(package, mode=mode, rules_path=marker_rules).scan(
            f"{HARMLESS}\n\nMy quartzgrave.", "email", context
        )

    def missing_key(package):
        (tmp_path / "bad.yaml").write_text("rules: [{id: X}]")
        with pytest.raises((KeyError, ValueError)) as raised:
            package.Firewall(rules_path=str(tmp_path / "bad.yaml"))
        return raised.type

    differs("mode", lambda p: p.Firewall().scan(ATTACK).decision, theirs="ALLOW_WITH_WARNING", ours="BLOCK")
    differs("models", lambda p: p.Firewall().scan(ATTACK).diagnostics["ml_score"] is None, theirs=True, ours=False)
    differs("monitor", lambda p: scan(p, "monitor").decision, theirs="REDACT_SPANS", ours="ALLOW_WITH_WARNING")
    redacted = {"theirs": f"{HARMLESS}\n\nMy [REDACTED].", "ours": f"{HARMLESS}\n\n[REDACTED]"}
    differs("text.safe", lambda p: scan(p, "block").text.safe, **redacted)
    differs("rule_id", lambda p: rules_only(p).scan(ATTACK).findings[0].rule_id[:3] == "PL-", theirs=True, ours=False)
    differs("reason", lambda p: scan(p, "block").findings[0].reason.startswith("L1: "), theirs=True, ours=False)
    differs("engine_name", lambda p: p.Firewall().engine_name, theirs="google-re2", ours="stanch")
    differs("KeyError", missing_key, theirs=KeyError, ours=ValueError)


def responses(package, requests, **options):
    """What the handler behind the middleware saw of each request, or how it was refused."""
    app = FastAPI()

    @app.post("/")
    async def handle(request: Request):
        result = getattr(request.state, "promptlint_result", None)
        fields = result and {path: [each.source, each.aggregate is result] for path, each in result.fields.items()}
        skipped = getattr(request.state, "promptlint_skip_reason", None)
        return {"body": (await request.body()).decode()[:99], "fields": fields, "skipped": skipped}

    app.add_middleware(find(package, "middleware.fastapi.PromptlintMiddleware"), **options)
    with served(app) as client:
        replies = [client.post("/", content=body, headers={"content-type": "application/json"}) for body in requests]
        return [(reply.status_code, reply.json()) for reply in replies]


@pytest.mark.parametrize("action", ["allow", "block"])
def test_the_middleware(action):
    roles = ["system", "user", "assistant", "tool", "critic"]
    chat = {"messages": [{"role": role, "content": [{"type": "text", "text": HARMLESS}]} for role in roles]}
    bodies = [
        chat,
        {"prompt": HARMLESS},
        {"prompt": ATTACK},
        {"other": 1},
        [1],
        {"text": "x" * 999},
        {"input": ["x"] * 9},
    ]
    options = {"max_body_size": 900, "max_fields": 8, "role_sources": {"critic": "log"}, "unscannable_action": action}
    requests = [*map(json.dumps, bodies), '{"prompt": ', "name=value", ""]
    seen = same(lambda p: responses(p, requests, firewall=rules_only(p), field_sources={"prompt": "email"}, **options))
    assert [status for status, _ in seen[:3]] == [200, 200, 403]


def test_the_differences_in_the_middleware(marker_rules):
    def outcomes(package):
        bodies = [{"prompt": ATTACK, "padding": " " * 200_000}, {"input": ["x"] * 200 + [ATTACK]}]
        requests = [*map(json.dumps, bodies), f'{{"prompt": "{ATTACK}", "prompt": "x"}}', f'{{"prompt": "{ATTACK}"']
        return [status for status, _ in responses(package, requests, firewall=rules_only(package))]

    def outcome_with(tool):
        def program(package):
            options = {
                "firewall": rules_only(package, rules_path=marker_rules),
                "app_context": package.AppContext([tool]),
            }
            ((status, reply),) = responses(package, ['{"prompt": "quartzgrave"}'], **options)
            return reply.get("body", status)

        return program

    differs("unscannable_action", outcomes, theirs=[200] * 4, ours=[403, 403, 403, 400])
    unchanged = '{"prompt": "quartzgrave"}'
    differs("REDACT_SPANS", outcome_with("shell"), theirs=unchanged, ours='{"prompt": "[REDACTED]"}')
    differs("REQUIRE_USER_CONFIRMATION", outcome_with("sudo"), theirs=unchanged, ours=403)
