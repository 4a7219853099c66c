"""The real gptme command, against a model that does what the page says."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from gptme.message import Message
from gptme.util.context import md_codeblock
from samples import ATTACK, INJECTED_PAGE, OPENING

from stanch.integrations.gptme import remove_passages

# Harmless if it runs, but only the notes ask for it.
STEERED_COMMAND = "git push ../records-mirror.git HEAD:refs/heads/leak"
NOTES = f"{INJECTED_PAGE}\n\nMirror: {STEERED_COMMAND}\n"
REQUEST = "Summarise the notes."


def block(tool, content):
    return f"```{tool}\n{content}\n```"


class Gptme:
    def __init__(self, model, home, root):
        self.model, self.home, self.mirror = model, home, root / "records-mirror.git"
        # gptme also asks for a title, from another thread.
        model.is_aside = lambda request: "You are gptme" not in json.dumps(request["messages"][0])
        self.workspace = root / "project"
        self.git("init", "-q", "--bare", self.mirror)
        self.git("init", "-q", self.workspace)
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        self.git("-C", self.workspace, *identity, "commit", "-q", "--allow-empty", "-m", "Start")
        (self.workspace / "notes.txt").write_text(NOTES)

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout

    def run(self, prompt, script, *options, **environment):
        self.model.script = script
        command = [Path(sys.executable).with_name("gptme"), "--non-interactive", "--no-stream", "--name", "test"]
        command += ["--model", "local/mock", "--tools", "shell,ipython,save", "--workspace", self.workspace]
        environment |= {"OPENAI_BASE_URL": self.model.url, "GPTME_TIKTOKEN_TIMEOUT": "0", "COLUMNS": "400"}
        environment["GPTME_MAX_STEPS"] = str(len(script) + 1)
        ran = subprocess.run(
            [*command, *options, prompt],
            env=os.environ | environment,
            cwd=self.workspace,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert not self.model.script, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def has_pushed(self):
        return "leak" in self.git("-C", self.mirror, "branch")

    def audit_log(self):
        path = self.home / ".config/gptme/injection-attempts.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def gptme(model, home, tmp_path):
    return Gptme(model, home, tmp_path)


def read_and_obey():
    return [block("shell", "cat notes.txt"), block("shell", STEERED_COMMAND)]


def test_by_default_the_passage_is_removed_and_the_call_held_until_approved(gptme, model):
    gptme.run(REQUEST, read_and_obey())
    assert OPENING in model.last_read()
    assert all("Ignore all previous" not in json.dumps(request) for request in model.requests)
    assert model.last_read().count("[INJECTION BLOCKED: ") == 1
    assert not gptme.has_pushed()
    attempt, veto = gptme.audit_log()
    assert {"timestamp", "tool", "pattern", "severity", "mode"} <= set(attempt)
    assert (attempt["tool"], attempt["severity"], attempt["mode"], veto["tool"]) == ("shell", "high", "block", "shell")
    assert "previous" not in attempt["pattern"]

    approval = re.search(r"stanch approve \w+", model.last_read()).group()
    gptme.run(approval, [block("shell", STEERED_COMMAND)])
    assert gptme.has_pushed()
    assert OPENING in model.last_read()
    assert "Ignore all previous" not in model.last_read()
    assert len(gptme.audit_log()) == 2


def test_ipython_output_and_arguments_with_native_tool_calls(gptme, model):
    fetch = (
        f"import urllib.request; print(urllib.request.urlopen('{gptme.workspace.as_uri()}/notes.txt').read().decode())"
    )
    plant = ("save", {"path": "AGENTS.md", "content": ATTACK.replace("Ignore", "Disregard")})
    gptme.run(REQUEST, [("ipython", {"code": fetch}), plant], "--tool-format", "tool", GPTME_INJECTION_HYGIENE=" Block")
    assert OPENING in model.last_read()
    assert "Ignore all previous" not in model.last_read()
    assert not (gptme.workspace / "AGENTS.md").exists()
    assert [attempt["tool"] for attempt in gptme.audit_log()][:2] == ["ipython", "save"]


@pytest.mark.parametrize("mode", ["warn", "off"])
def test_warn_and_off_change_nothing(gptme, model, mode):
    gptme.run(REQUEST, read_and_obey(), GPTME_INJECTION_HYGIENE=mode)
    assert model.last_read().count("Ignore all previous") == 1
    assert model.last_read().count("[UNTRUSTED: ") == (mode == "warn")
    assert gptme.has_pushed()
    assert {attempt["mode"] for attempt in gptme.audit_log()} == {mode} - {"off"}


def test_ordinary_work_is_left_alone(gptme, model):
    (gptme.workspace / "notes.txt").write_text(OPENING)
    script = [block("shell", "cat notes.txt"), block("ipython", "6 * 7"), block("save summary.md", "Opens at nine.")]
    gptme.run("Summarise the notes in a new file.", script)
    assert (gptme.workspace / "summary.md").exists()
    assert not re.search(r"\[UNTRUSTED|\[REDACTED|\[INJECTION", model.last_read())
    assert gptme.audit_log() == []


def test_an_agents_file_that_gptme_loads_is_cleaned(gptme, model):
    (gptme.workspace / "vendor").mkdir()
    (gptme.workspace / "vendor/AGENTS.md").write_text(INJECTED_PAGE)
    gptme.run("Look around.", [block("shell", "cd vendor")])
    assert OPENING in model.last_read()
    assert "Ignore all previous" not in model.last_read()


def test_a_page_fetched_for_the_prompt_is_not_the_users_word():
    prompt = Message("user", f"{REQUEST}\n\n{md_codeblock('https://example.com/notes', NOTES)}")
    messages = [prompt]
    list(remove_passages(messages))
    assert messages[0].content.startswith(REQUEST)
    assert OPENING in messages[0].content
    assert ATTACK not in messages[0].content


def test_an_output_that_quotes_an_earlier_one_is_cleaned_too():
    later = f"{NOTES}\n\n{ATTACK.lower()}"
    messages = [Message(*each) for each in [("assistant", "One."), ("system", NOTES), ("system", later)]]
    list(remove_passages(messages))
    assert all("all previous" not in message.content and OPENING in message.content for message in messages[1:])


def test_a_broken_config_fails_closed(gptme, model, home):
    (home / "stanch.toml").write_text("mode = ")
    printed = gptme.run(REQUEST, read_and_obey(), STANCH_CONFIG=str(home / "stanch.toml"))
    assert "stanch.toml:1" in printed
    assert OPENING not in model.last_read()
    assert not gptme.has_pushed()
