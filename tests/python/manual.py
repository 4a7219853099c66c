"""Reads the manual's code blocks, and plays them as a reader would. CONTRIBUTING.md has the convention."""

import json
import re
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import tomllib
import yaml

FENCE = re.compile(r"^( *)```(\S*)(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
CALLS_STANCH = re.compile(r"(^|\| *)stanch ")
DEFAULT_ADDRESS = re.compile(r"(localhost|127\.0\.0\.1):8787")


@dataclass
class Block:
    language: str
    options: str
    code: str

    @property
    def file_name(self):
        title = re.search(r'title="(.+?)"', self.options)
        return title and title[1]


def blocks_of(page):
    for indent, language, options, code in FENCE.findall(page):
        if "no_run" not in options:
            yield Block(language, options, re.sub(f"(?m)^{indent}", "", code))


def shows(shown, printed):
    """Whether a page's output is what was printed, where `...` stands for anything."""
    return re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed.strip(), re.DOTALL)


class Reader(ExitStack):
    """Someone in the working folder, who follows one page from top to bottom."""

    def __init__(self, upstream):
        super().__init__()
        self.upstream = upstream
        self.address = None

    def follow(self, block):
        if block.file_name:
            Path(block.file_name).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file_name).write_text(block.code)
        match block.language:
            case "console":
                for step in re.split(r"(?m)^\$ ", block.code.replace("\\\n", ""))[1:]:
                    command, _, shown = step.partition("\n")
                    printed = self.run(command, must_succeed=not shown.strip())
                    assert not shown.strip() or shows(shown, printed), f"$ {command}\n{printed}"
            case "sh":
                for command in filter(CALLS_STANCH.search, block.code.replace("\\\n", "").splitlines()):
                    self.run(command)
            case "python":
                code = compile(block.code, "<example>", "exec")
                if not block.file_name:
                    exec(code, {})
            case "toml":
                tomllib.loads(block.code)
                if not block.file_name:
                    self.run("stanch rules list --config example.toml", files={"example.toml": block.code})
            case "yaml":
                yaml.safe_load(block.code)
                if not block.file_name:
                    self.run("stanch rules check example.yaml", files={"example.yaml": block.code})
            case "json":
                json.loads(block.code)
            case other:
                # The crate stanch-docs runs the Rust examples.
                assert other in {"rust", "text", "diff"}, f"nothing checks a block in the language {other!r}"

    def run(self, command, *, must_succeed=True, files=None):
        for name, text in (files or {}).items():
            Path(name).write_text(text)
        if command.startswith("stanch serve"):
            return self.serve(command)
        if DEFAULT_ADDRESS.search(command):
            assert self.address, f"no server was started before: {command}"
            command = DEFAULT_ADDRESS.sub(self.address, command)
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", command], text=True, timeout=240, check=False, **streams)
        assert not must_succeed or done.returncode == 0, f"$ {command}\n{done.stdout}"
        return done.stdout

    def serve(self, command):
        """Starts the server on a free port, and before the mock model in the place of any provider."""
        command = re.sub(r"--listen \S+|&? *#.*|&$", "", command)
        command = re.sub(r"--upstream \S+", f"--upstream {self.upstream}", command)
        log = Path("serve.log")
        with log.open("w") as stderr:
            server = subprocess.Popen(["bash", "-c", f"exec {command} --listen 127.0.0.1:0"], stderr=stderr)
        self.enter_context(server)
        self.callback(server.kill)
        deadline = time.monotonic() + 60
        while not (listening := re.search(r'"url":"http://(.+?)"', log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        self.address = listening[1]
        return ""
