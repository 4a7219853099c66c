"""Builds everything that is timed, so that every figure is of the same source."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "target"
BINARY = TARGET / "release/stanch"
HARNESS = TARGET / "release/stanch-bench-harness"
PACKAGE = TARGET / "bench-wheel"


def build() -> None:
    def run(*command: str | Path) -> None:
        subprocess.run([*command, "--release", "--target-dir", TARGET], cwd=ROOT, stdout=sys.stderr, check=True)

    run("cargo", "build", "--locked")
    # The library is then timed on the very dependencies that the command has.
    shutil.copy(ROOT / "Cargo.lock", ROOT / "bench/harness")
    run("cargo", "build", "--manifest-path", "bench/harness/Cargo.toml")
    shutil.rmtree(PACKAGE, ignore_errors=True)
    run(Path(sys.executable).with_name("maturin"), "build", "--locked", "--out", PACKAGE)
    (wheel,) = PACKAGE.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(PACKAGE)
