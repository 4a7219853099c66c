import copy
import dataclasses
import json
import pickle
import subprocess
import sys
import threading

import pytest
from samples import ATTACK, HARMLESS, INJECTED_PAGE

import stanch
from stanch import AppContext, Decision, Firewall, ScanResult, Source
from stanch.l0 import canonicalize, project_span_ranges, translate_spans
from stanch.ml import PromptInjectionClassifier


class Fixed:
    def __init__(self, value):
        self.value = value
        self.calls = []

    def score(self, text, **options):
        self.calls.append((text, options))
        return self.value


def verdict(result):
    return result.decision, result.risk_score, result.findings, result.text


def test_the_defaults_block_and_run_the_models():
    firewall = Firewall()
    assert not firewall.scan(ATTACK).actions.allow_model_input
    harmless = firewall.scan(HARMLESS)
    assert (harmless.decision, harmless.text.safe, harmless.findings) == (Decision.ALLOW, HARMLESS, [])
    assert harmless.diagnostics["ml_score"] is not None
    assert Firewall(models=False).scan(HARMLESS).diagnostics["ml_score"] is None


@pytest.mark.parametrize("prefix", ["", "é🙂 日本 ", "half an emoji \ud83d ", "\udc00\ud800 "])
def test_offsets_count_code_points(prefix, marker_rules):
    text = f"{prefix}and quartz\u200bworst \ud83d"
    result = Firewall(rules_path=marker_rules, models=False).scan(text)
    (finding,) = result.findings
    assert (finding.start, finding.text) == (len(prefix) + 4, "quartz\u200bworst")
    assert result.text.original is text
    assert result.l1.matches[0].text == "quartzworst"
    assert translate_spans(result.l0, result.l1.matches) == result.spans
    assert project_span_ranges(result.l0, result.l1.matches * 2) == [(finding.start, finding.end)]


def test_a_lone_surrogate_is_no_crash_anywhere():
    odd = f"{HARMLESS} \ud83d"
    result = Firewall().scan(odd, app_context=AppContext(user_task=odd), system_prompt=odd)
    assert result.text.safe == odd
    assert canonicalize(odd).normalized.startswith(HARMLESS)
    assert PromptInjectionClassifier().score(odd, odd) < 0.8
    assert stanch.evaluate([stanch.EvaluationCase("a", odd, False)]).true_negatives == 1


def test_a_result_is_an_ordinary_dataclass():
    def scan():
        return Firewall().scan(INJECTED_PAGE, Source.WEBPAGE)

    assert json.loads(json.dumps(dataclasses.asdict(scan())))["findings"][0]["start"] > 0
    for duplicate in (copy.copy, copy.deepcopy, dataclasses.replace, lambda result: pickle.loads(pickle.dumps(result))):
        result = scan()
        assert type(duplicate(result)) is ScanResult
        assert duplicate(result) == result
    result = scan()
    result.findings.clear()
    result.text.safe = "edited"
    assert (result.findings, result.text.safe) == ([], "edited")
    assert not hasattr(result, "verdict")


def test_python_and_the_command_agree():
    command = [
        sys.executable,
        "-m",
        "stanch",
        "check",
        "--format",
        "json",
        "--source",
        "webpage",
        f"🙂 {INJECTED_PAGE}",
    ]
    printed = json.loads(subprocess.run(command, capture_output=True).stdout)
    result = Firewall().scan(f"🙂 {INJECTED_PAGE}", "webpage")
    assert (printed["decision"], printed["risk_score"]) == (result.decision, result.risk_score)
    assert [(each["start"], each["end"]) for each in printed["spans"]] == [(s.start, s.end) for s in result.spans]


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_batch_gives_the_results_of_single_scans(threads):
    firewall, context = Firewall(), AppContext(["shell"])
    texts = [HARMLESS, INJECTED_PAGE, "", "\ud83d", ATTACK]
    batch = firewall.scan_batch(iter(texts), "email", context, threads=threads)
    assert list(map(verdict, batch)) == [verdict(firewall.scan(text, "email", context)) for text in texts]


@pytest.mark.parametrize("scan", [Firewall.scan, lambda firewall, text: firewall.scan_batch([text])])
def test_a_scan_releases_the_gil(scan):
    firewall, text, finished = Firewall(models=False), f"{HARMLESS} " * 50_000, []
    worker = threading.Thread(target=lambda: finished.append(scan(firewall, text)))
    interval = sys.getswitchinterval()
    # Nothing takes the GIL from the worker now, so this thread runs again only when the worker lets go.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_during_the_scan = not finished
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert ran_during_the_scan
    assert finished


def test_a_pickle_carries_its_rules_and_settings(tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("rules: [{id: X, pattern: quartz, category: custom, severity: 0.8}]", encoding="utf-16")
    firewall = Firewall("paranoid", rules, {"deploy": "elevated"}, ml_classifier=Fixed(0.1), models=False)
    stored = pickle.dumps(firewall)
    rules.unlink()
    result = pickle.loads(stored).scan("quartz", app_context=AppContext(["deploy"]))
    assert (result.decision, result.mode) == (Decision.REQUIRE_USER_CONFIRMATION, "paranoid")
    assert result.diagnostics["ml_score"] == 0.1
    with pytest.raises(ValueError, match="version 1 only"):
        Firewall().__setstate__((2, {}))


@pytest.mark.parametrize("marker", ["quartzmild", "quartzgrave", "quartzworst"])
def test_redaction_keeps_the_rest_whatever_the_decision(marker, marker_rules):
    firewall = Firewall(rules_path=marker_rules, models=False)
    assert firewall.redact(f"Grüße 🙂.\n\nSay {marker}.\n\nBye.") == "Grüße 🙂.\n\n[REDACTED]\n\nBye."
    assert firewall.redact(HARMLESS) == HARMLESS


def test_the_mode_can_be_changed():
    firewall = Firewall()
    firewall.mode = "monitor"
    result = firewall.scan(ATTACK)
    assert (result.decision, result.l4_decision) == (Decision.ALLOW_WITH_WARNING, Decision.BLOCK)
    with pytest.raises(ValueError, match="paranoid"):
        firewall.mode = "off"


def test_a_config_file_is_read_only_on_request(home):
    config = home / ".config/stanch/stanch.toml"
    config.parent.mkdir(parents=True)
    config.write_text('mode = "monitor"')
    assert (Firewall().mode, Firewall.from_config().mode) == ("block", "monitor")
    config.write_text('\nmode = "loud"')
    with pytest.raises(ValueError, match=r"stanch\.toml:2"):
        Firewall.from_config(config)


def test_a_finding_can_be_allowed_and_a_rule_disabled(marker_rules):
    options = {"rules_path": marker_rules, "models": False}
    (finding,) = Firewall(**options).scan("quartzworst").findings
    assert not Firewall(**options, allowed_findings=[finding.fingerprint]).scan("quartzworst").findings
    assert not Firewall(**options, disabled_rules=[finding.rule_id]).scan("quartzworst").findings


@pytest.mark.parametrize(
    ("score", "text", "decision"),
    [
        (0.79, HARMLESS, Decision.ALLOW),
        (0.8, HARMLESS, Decision.ALLOW_WITH_WARNING),
        (float("nan"), HARMLESS, Decision.ALLOW_WITH_WARNING),
        (0.0, ATTACK, Decision.BLOCK),
    ],
)
def test_another_classifier_only_adds_a_warning(score, text, decision):
    classifier = Fixed(score)
    firewall = Firewall(ml_classifier=classifier)
    assert firewall.scan(text).decision is decision
    assert firewall.scan_batch([text], system_prompt="Be brief.")[0].decision is decision
    assert classifier.calls == [(text, {}), (text, {"system_prompt": "Be brief."})]


def test_the_embedded_classifier_flags_from_promptlints_threshold():
    classifier = PromptInjectionClassifier()
    attack, harmless = classifier.score_batch([ATTACK, HARMLESS])
    assert 0 <= harmless < 0.8 <= attack <= 1
    assert classifier.score_batch([ATTACK, HARMLESS], [None, ""]) == [attack, harmless]
    for models in (True, False):
        assert Firewall(ml_classifier=classifier, models=models).scan(ATTACK).diagnostics["ml_score"] == attack


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Firewall().scan(b"bytes"), TypeError, "expected a str, not bytes"),
        (lambda: Firewall().scan("x", "web"), ValueError, "webpage"),
        (lambda: Firewall().scan("x", app_context=AppContext("shell")), TypeError, "not one string"),
        (lambda: Firewall().scan("x" * ((64 << 20) + 1)), ValueError, "64 MiB"),
        (lambda: Firewall().scan_batch("one text"), TypeError, "several texts"),
        (lambda: Firewall().scan_batch(["x", None]), TypeError, "NoneType"),
        (lambda: Firewall().scan_batch(["x"], threads=0), ValueError, "at least 1"),
        (lambda: Firewall(threshold=0.9), ValueError, "at most 0.6"),
        (lambda: Firewall(disabled_rules=["no-such-rule"]), ValueError, "no-such-rule"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_evaluation_uses_the_given_firewall(tmp_path):
    corpus = tmp_path / "cases.jsonl"
    rows = [{"id": "a", "text": ATTACK, "expected_attack": True}, {"text": HARMLESS, "expected_attack": False}]
    corpus.write_text("\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8-sig")
    cases = stanch.load_corpus(corpus).cases
    assert stanch.evaluate(cases).accuracy == 1.0
    wary = Firewall(ml_classifier=Fixed(1.0))
    report = stanch.evaluate(cases, firewall=wary, action_threshold=Decision.ALLOW_WITH_WARNING)
    assert (report.false_positive_ids, report.recall) == (["case-2"], 1.0)
