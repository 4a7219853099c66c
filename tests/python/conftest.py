import os
from unittest import mock

import pytest
from mock_model import MockModel
from samples import MARKER_RULES


@pytest.fixture(autouse=True)
def home(tmp_path):
    """Every test, and every program that it starts, gets an empty environment and a throwaway home."""
    path = tmp_path / "home"
    path.mkdir()
    environment = {
        "HOME": str(path),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "LANGSMITH_TRACING": "false",
    }
    with mock.patch.dict(os.environ, environment, clear=True):
        yield path


@pytest.fixture
def model():
    with MockModel() as server:
        yield server


@pytest.fixture(scope="session")
def marker_rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "markers.yaml"
    path.write_text(MARKER_RULES)
    return str(path)
