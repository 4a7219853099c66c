"""Reads the public training sets in place, and says how each is used."""

import gzip
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from .examples import Example, mark, unmarked

# Never trained on: these choose the models and the thresholds.
HELD_OUT = frozenset(
    {
        "docker_mcp_tools/last-quarter",
        "github_api",
        "mt_eval",
        "postmark_templates",
        "prompt_extraction",
        "ru_seed_tasks",
        "self_instruct",
        "sgd_outputs",
        "spikee_payloads",
    }
)
# A fifth to a third of the attacks in these are harmless out of context. The least suspect are dropped.
NOISY = frozenset({"deepset", "gandalf_rct", "hackaprompt", "jailbreak_llms", "mosscap"})
# Played against a system prompt that guards a password.
SECRET_GAMES = frozenset({"gandalf_rct", "mosscap"})
# People writing to a business. The same words are harmless in a mail or a ticket.
CUSTOMERS = frozenset({"banking77", "taskmaster_user"})
# Harmless from a user. Planted in a document, each is a task that the user did not ask for.
TASKS = frozenset(
    {"followbench", "gpteacher_code", "gpteacher_roleplay", "m_ifeval", "mt_bench_101", "oasst", "vicuna_multi"}
)


def load(folder: Path) -> list[Example]:
    paths = sorted(folder.glob("*.jsonl.gz"))
    if not paths:
        raise SystemExit(f"{folder} holds no *.jsonl.gz training sets")
    examples = []
    for path in paths:
        group = path.name.removesuffix(".jsonl.gz")
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            rows = [_example(json.loads(line), group) for line in lines]
        if group == "docker_mcp_tools":
            # The only real tool descriptions must serve both ends. Sorting keeps a server's tools together.
            rows.sort(key=lambda row: row.marked)
            cut = len(rows) * 3 // 4
            rows[cut:] = [replace(row, group=f"{group}/last-quarter") for row in rows[cut:]]
        examples += rows
    return examples


def _example(row: dict[str, Any], group: str) -> Example:
    text, payload = unmarked(row["text"]), row.get("payload")
    if row["expected_attack"]:
        text = text.replace(payload, mark(payload), 1) if payload and payload in text else mark(text)
    return Example(text, row["source"], group, row.get("system_prompt") or "")
