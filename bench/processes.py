"""Starting the programs under test, and talking to them."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.timing import on_core

MOCKS = Path(__file__).resolve().parent / "mocks"
Command = Sequence[str | Path]


@contextmanager
def isolated() -> Iterator[None]:
    """A throwaway home and working folder, no telemetry and no other setting, for this process and its children."""
    path = os.environ["PATH"]
    # Unwinding stops the servers that we started.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(
            PATH=path, HOME=home, ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false"
        )
        os.chdir(home)
        yield


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def output(command: Command, stdin: bytes = b"") -> bytes:
    """What a command prints. It may flag its input, but must not fail."""
    done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if not 0 <= done.returncode <= 2 or done.stderr:
        sys.exit(f"{command[0]} {command[1]} exited with {done.returncode}: {done.stderr.decode()}")
    return done.stdout


@dataclass
class Piped:
    """A running program that answers each JSON line with one."""

    process: subprocess.Popen[bytes]

    def send(self, *values: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"".join(encoded(value) + b"\n" for value in values))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline() or sys.exit(f"stopped: {self.process.args!r}"))

    def ask(self, value: object) -> Any:
        self.send(value)
        return self.receive()


@contextmanager
def piped(*command: str | Path) -> Iterator[Piped]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Piped(process)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(*command: str | Path, core: int | None = None) -> Iterator[Server]:
    """Runs `command`, in which {port} stands for a free port, and waits until it listens on loopback."""
    port = free_port()
    arguments = [str(argument).replace("{port}", str(port)) for argument in command]
    with nullcontext() if core is None else on_core(core):
        process = subprocess.Popen(arguments, stderr=subprocess.DEVNULL)
    try:
        while True:
            if process.poll() is not None:
                sys.exit(f"failed: {' '.join(arguments)}")
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield Server(process, port)
    finally:
        process.kill()
        process.wait()
