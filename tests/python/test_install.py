"""Installing into a clean environment outside the checkout.

`STANCH_DISTRIBUTION` names what to install: a wheel, or a URL such as `git+file:///path/to/stanch`.
Without it, a debug wheel is built from the checkout.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from samples import ATTACK, HARMLESS

ROOT = Path(__file__).parents[2]
# Building needs the toolchain and the package index, which the tests' own environment hides.
BUILD_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `bin` folder of an environment that holds stanch alone."""
    folder = tmp_path_factory.mktemp("installed")
    distribution = BUILD_ENVIRONMENT.get("STANCH_DISTRIBUTION")
    if not distribution:
        build = [sys.executable, "-m", "maturin", "build", "--interpreter", sys.executable, "--out", folder]
        subprocess.run(build, cwd=ROOT, env=BUILD_ENVIRONMENT, check=True)
        (distribution,) = folder.glob("stanch-*-cp310-abi3-*.whl")
    venv.create(folder / "env", with_pip=True)
    subprocess.run([folder / "env/bin/pip", "install", "-q", distribution], env=BUILD_ENVIRONMENT, check=True)
    return folder / "env/bin"


def test_a_scan_runs_with_no_other_package(installed, tmp_path):
    program = f"""
import importlib.metadata, pathlib, stanch, stanch.middleware
result = stanch.Firewall().scan({ATTACK!r})
print(result.decision.value, result.diagnostics["ml_score"] > 0.3)
print(stanch.__version__ == importlib.metadata.version("stanch"))
print(*(pathlib.Path(stanch.__file__).with_name(name).exists() for name in ("py.typed", "_native.pyi")))
print([need for need in importlib.metadata.requires("stanch") if "extra" not in need])
"""
    printed = subprocess.check_output([installed / "python", "-c", program], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["BLOCK True", "True", "True True", "[]"]


def test_the_wheel_carries_the_licence_of_the_models(installed):
    carried = {path.name for path in installed.parent.glob("lib/*/site-packages/stanch-*.dist-info/licenses/*")}
    assert carried >= {"LICENSE", "LICENSE-APACHE", "NOTICE"}


@pytest.mark.parametrize(("text", "code", "verdict"), [(HARMLESS, 0, "ALLOW"), (ATTACK, 2, "BLOCK")])
def test_the_command_runs(installed, tmp_path, text, code, verdict):
    ran = subprocess.run([installed / "stanch", "check"], input=text, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == code
    assert verdict in ran.stdout


def test_ctrl_c_stops_the_command(installed):
    def with_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([installed / "stanch", "batch"], text=True, preexec_fn=with_ctrl_c, **pipes) as command:
        print('{"text": "Hello"}', file=command.stdin, flush=True)
        assert "ALLOW" in command.stdout.readline()
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=30) == -signal.SIGINT
