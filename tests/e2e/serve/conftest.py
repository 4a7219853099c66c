"""A real `stanch serve` before a mock model, both on loopback."""

import json
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from mock_llm import MockLlm

BINARY = Path(os.environ.get("STANCH_BIN", Path(__file__).parents[3] / "target/debug/stanch")).resolve()


@dataclass
class Stanch:
    process: subprocess.Popen
    log: Path

    def events(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    @property
    def url(self):
        deadline = time.monotonic() + 60
        while not (events := self.events()):
            assert self.process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return events[0]["url"]


@pytest.fixture(scope="session")
def mock_server():
    with MockLlm() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(mock_server):
    mock_server.requests.clear()
    mock_server.calls.clear()
    return mock_server


@pytest.fixture(scope="session")
def start_stanch(mock_server, tmp_path_factory):
    started = []

    def start(*flags, upstream=mock_server.url, **environment):
        home = tmp_path_factory.mktemp("stanch")
        command = [BINARY, "serve", "--listen", "127.0.0.1:0", "--upstream", upstream, *flags]
        with (home / "log").open("w") as log:
            started.append(subprocess.Popen(command, env={"HOME": home, **environment}, cwd=home, stderr=log))
        return Stanch(started[-1], home / "log")

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def stanch(start_stanch):
    return start_stanch()
