"""Starts servers on loopback with an empty environment, and reads their use of CPU and memory."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def on_core(core: int | None) -> list[str]:
    """The prefix that pins a command to one of our cores, by position."""
    return [] if core is None else ["taskset", "-c", str(sorted(os.sched_getaffinity(0))[core])]


@contextmanager
def running(*command: str, core: int | None = None) -> Iterator[Server]:
    """Runs `command`, in which PORT stands for a free port, and waits until it listens."""
    port = free_port()
    arguments = on_core(core) + [argument.replace("PORT", str(port)) for argument in command]
    with tempfile.TemporaryDirectory() as home:
        process = subprocess.Popen(arguments, cwd=HERE, env={"HOME": home}, stderr=subprocess.DEVNULL)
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
