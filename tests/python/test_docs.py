"""The manual's examples run, its links lead somewhere, and the stub matches the native module."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from manual import FENCE, Reader, blocks_of

import stanch

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def reader(home, model, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("manual_project"), home / "project"))
    # The corpora hold attacks, and `stanch scan .` should pass.
    Path(".gitignore").write_text("*.jsonl\n")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    (home / ".claude").mkdir()
    with Reader(upstream=model.url.removesuffix("/v1")) as reader:
        yield reader


@each_page
def test_the_examples_run(reader, page):
    for block in blocks_of(page.read_text()):
        reader.follow(block)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("console", "$ stanch check Hello\n[CRITICAL] BLOCK\n..."),
        ("console", "$ stanch check --no-such-flag"),
        ("sh", "stanch scan missing/"),
        ("python", "assert False"),
        ("toml", 'mode = "off"'),
        ("yaml", "rules: [{id: incomplete}]"),
        ("", "stanch check Hello"),
    ],
)
def test_a_wrong_example_is_noticed(reader, language, code):
    (block,) = blocks_of(f"```{language}\n{code}\n```\n")
    with pytest.raises(AssertionError):
        reader.follow(block)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_the_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_the_stub_names_what_the_native_module_has():
    stub = Path(stanch.__file__).with_name("_native.pyi").read_text()
    declared = set(re.findall(r"^(?:def |class )?([A-Za-z]\w+)[(:]", stub, re.MULTILINE))
    assert declared == set(stanch._native.__all__)
