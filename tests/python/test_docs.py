"""The manual's complete examples run, and the stub matches the native module."""

import re
from pathlib import Path

import pytest

import stanch

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=lambda code: code[:40])
def test_an_example_runs(example):
    exec(example, {})


def test_the_stub_names_what_the_native_module_has():
    stub = Path(stanch.__file__).with_name("_native.pyi").read_text()
    declared = set(re.findall(r"^(?:def |class )?([A-Za-z]\w+)[(:]", stub, re.MULTILINE))
    assert declared == set(stanch._native.__all__)
