"""A throwaway home and an empty environment for stanch and for third-party programs."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

E2E = Path(__file__).resolve().parents[1]
STANCH = str(Path(os.environ.get("STANCH_BIN", E2E.parents[1] / "target/debug/stanch")).resolve())
NODE_PROGRAMS = E2E / "node_modules/.bin"


@dataclass
class Sandbox:
    home: Path

    def __post_init__(self):
        self.work = self.home / "project"
        self.work.mkdir(parents=True)
        node = Path(shutil.which("node") or "node").parent
        self.env = {"HOME": str(self.home), "PATH": f"{node}:/usr/bin:/bin"}

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, *command, check=True):
        done = subprocess.run(
            command,
            cwd=self.work,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
            check=False,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def logged(self):
        return json.loads(self.run(STANCH, "log", "--format", "json").stdout)["events"]
