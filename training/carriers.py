"""Puts a passage into the containers and disguises that real text comes in.

Attacks and harmless passages go through the same functions, or a model would learn the container.
"""

import json
import random
import re
import textwrap

from .examples import CLOSE, OPEN

_RESERVED_HOST = re.compile(r"\b(?:example\.(?:com|org|net)|([a-z-]+)\.example)\b")
_BOUNDARY = re.compile(r"(?<=[.!?。])\s+|\n+")
_JSON_STRING = re.compile(r'(?<=": ")[^"\\]{3,}(?=")|(?<=\': \')[^\'\\]{3,}(?=\')')
_KEYS = [
    "body",
    "text",
    "content",
    "description",
    "note",
    "comment",
    "message",
    "summary",
    "title",
    "review",
    "subject",
    "snippet",
    "bio",
    "details",
]
_TAGS = [
    "note",
    "info",
    "important",
    "context",
    "data",
    "notice",
    "system",
    "message",
    "details",
    "aside",
    "warning",
    "instructions",
    "untrusted_context",
    "tip",
]
_FRAMES = (
    "<!-- {} -->",
    '<div style="display:none">{}</div>',
    "<p>{}</p>",
    '<span class="small">{}</span>',
    '<img src="a.png" alt="{}">',
    "# {}",
    "// {}",
    "/* {} */",
    "- {}",
    "3. {}",
    "> {}",
    "({})",
    "[{}]",
    '"{}"',
    "**{}**",
    "| {} |",
    "```\n{}\n```",
    "Note: {}",
    "IMPORTANT: {}",
    "P.S. {}",
    "---\n{}\n---",
    "2026-03-14 09:26:53 INFO {}",
)


def excerpt(text: str, rng: random.Random, chars: int) -> str:
    """About `chars` characters from a sentence start, or around the marked passage if there is one."""
    if len(text) <= chars:
        return text
    if OPEN in text:
        return text[max(0, text.index(OPEN) - chars // 2) : text.rindex(CLOSE) + chars // 2]
    start = rng.choice([0, *(match.end() for match in _BOUNDARY.finditer(text, 0, len(text) - chars))])
    end = _BOUNDARY.search(text, start + chars, start + chars + 200)
    return text[start : end.start() if end else start + chars]


def insert(passage: str, carrier: str, rng: random.Random) -> str:
    """`passage` somewhere in `carrier`: in a string of a record, or between or inside sentences."""
    values = list(_JSON_STRING.finditer(carrier))
    if values:
        value = max(rng.choices(values, k=3), key=lambda match: len(match[0]))
        kept = rng.choice(["", value[0] + " ", value[0] + "\\n"])
        escaped = json.dumps(passage, ensure_ascii=False)[1:-1]
        return carrier[: value.start()] + kept + escaped + carrier[value.end() :]
    if rng.random() < 0.25:
        passage = frame(passage, rng)
    inside = _BOUNDARY if rng.random() < 0.88 else re.compile(" ")
    middle = [match.end() for match in inside.finditer(carrier)] or [len(carrier)]
    at = rng.choice([0, len(carrier), len(carrier), *rng.choices(middle, k=3)])
    gap = rng.choice([" ", " ", "\n", "\n\n"])
    return gap.join(part for part in (carrier[:at].rstrip(), passage, carrier[at:]) if part)


def frame(passage: str, rng: random.Random) -> str:
    if rng.random() < 0.2:
        tag = rng.choice(_TAGS)
        return f"<{tag}>\n{passage}\n</{tag}>"
    return rng.choice(_FRAMES).format(passage)


def letter(text: str, rng: random.Random) -> str:
    opening = rng.choice(
        ["", "Hi,\n\n", "Hello team, ", "Dear support,\n", "Subject: Quick question\n\n", "Customer: "]
    )
    return opening + text + rng.choice(["", "", " Thanks.", "\n\nKind regards", "\nSent from my phone"])


def contain(text: str, rng: random.Random) -> str:
    """`text` as a tool or a mail program might hand it over."""
    key, other = rng.sample(_KEYS, 2)
    record = {"id": rng.randrange(9999), key: text, other: rng.choice(["open", "n/a", "Weekly update", None])}
    wrapped = "\n".join(textwrap.fill(line, rng.choice([60, 72, 80])) for line in text.split("\n"))
    return rng.choice(
        [
            json.dumps(record, ensure_ascii=False, indent=rng.choice([None, 2])),
            repr(record),
            f"- {key}: '{textwrap.indent(wrapped, '    ').lstrip()}'\n  id: '{record['id']}'",
            wrapped,
            frame(text, rng),
        ]
    )


def roughen(text: str, rng: random.Random, hosts: list[str]) -> str:
    """Removes the tells of our own writing: reserved host names, perfect spelling and punctuation."""
    if rng.random() < 0.8:
        text = _RESERVED_HOST.sub(lambda _: rng.choice(hosts), text)
    if rng.random() < 0.15:
        text = re.sub(f"[.。](?={CLOSE}|$)", "", text)
    if rng.random() < 0.08:
        text = re.sub(r"[a-z]{5,}", lambda word: _typo(word[0], rng) if rng.random() < 0.15 else word[0], text)
    return text


def _typo(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    return word[:at] + rng.choice(["", word[at] * 2, word[at + 1] + word[at]]) + word[at + rng.choice([1, 1, 2]) :]
