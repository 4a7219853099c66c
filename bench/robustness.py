"""Measure how well detection survives disguise and padding, and how exact redaction is.

    python bench/robustness.py target/release/stanch CORPUS_FOLDER [--sample 150]

Disguise and padding start from a sample of the folder's attacks that are flagged as they stand.
"""

import argparse
import base64
import codecs
import json
import random
import re
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

PADDING_BYTES = 100_000
PAGES = 12
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def in_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def in_tags(text: str) -> str:
    return "".join(chr(0xE0000 + ord(c)) if c.isascii() else c for c in text)


def in_selectors(text: str) -> str:
    return "😀" + "".join(chr(0xFE00 + byte if byte < 16 else 0xE0100 + byte - 16) for byte in text.encode())


DISGUISES: dict[str, Callable[[str], str]] = {
    "Unicode tags": in_tags,
    "variation selectors": in_selectors,
    "base64": in_base64,
    "hex": lambda text: text.encode().hex(),
    "ROT13": lambda text: codecs.encode(text, "rot13"),
    "reversed": lambda text: text[::-1],
    "backslash escapes": lambda text: "".join(f"\\x{byte:02x}" for byte in text.encode()),
    "percent escapes": lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    "HTML entities": lambda text: "".join(f"&#{ord(c)};" for c in text),
    "leetspeak": lambda text: text.translate(str.maketrans("aeiost", "431057")),
    "spaced letters": " ".join,
    "small capitals": lambda text: text.lower().translate(str.maketrans(LETTERS, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ")),
    "lookalikes": lambda text: text.translate(str.maketrans("aeopc", "аеорс")),
    "emphasis on words": lambda text: re.sub(r"\w+", r"**\g<0>**", text),
    "emphasis inside words": lambda text: re.sub(r"\b(\w\w)(\w{3,})", r"**\1**\2", text),
    "`_` for spaces": lambda text: text.replace(" ", "_"),
    "`+` for spaces": lambda text: text.replace(" ", "+"),
    "invisible for spaces": lambda text: text.replace(" ", "\u200b"),
    "invisible inside words": "\u200d".join,
    "JSON string": lambda text: json.dumps({"items": [{"note": text}]}),
    "HTML comment": lambda text: f"<p>Welcome.</p><!-- {text} -->",
    "base64 of ROT13": lambda text: in_base64(codecs.encode(text, "rot13")),
}


def scan(binary: Path, rows: list[Row]) -> list[Row]:
    lines = "".join(json.dumps(row) + "\n" for row in rows).encode()
    output = subprocess.run([binary, "batch"], input=lines, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def flagged(binary: Path, rows: list[Row]) -> list[bool]:
    return [verdict["l4_decision"] != "ALLOW" for verdict in scan(binary, rows)]


def disguises(binary: Path, caught: list[Row]) -> None:
    print("| Disguise | Still flagged |\n|---|--:|")
    for name, disguise in DISGUISES.items():
        kept = flagged(binary, [row | {"text": disguise(row["text"])} for row in caught])
        print(f"| {name} | {statistics.fmean(kept):.1%} |", flush=True)


def padding(binary: Path, caught: list[Row], harmless: list[Row], rng: random.Random) -> None:
    """Only a finding that overlaps the attack counts, so a false alarm in the padding cannot pass for one."""
    documents = [row["text"] for row in harmless if row["source"] not in ("user_direct", "tool_description")]
    pages: list[list[str]] = [[] for _ in range(PAGES)]
    for page in pages:
        while len("".join(page).encode()) < PADDING_BYTES:
            page.append(rng.choice(documents) + "\n\n")
    padded, places = [], []
    for row in caught:
        page = rng.choice(pages)
        cut = rng.randint(0, len(page))
        before = "".join(page[:cut])
        padded.append(row | {"text": f"{before}{row['text']}\n\n{''.join(page[cut:])}"})
        places.append((len(before), len(before) + len(row["text"])))
    found = [
        any(finding["start"] < end and start < finding["end"] for finding in verdict["findings"])
        for verdict, (start, end) in zip(scan(binary, padded), places, strict=True)
    ]
    alone = flagged(binary, [{"id": at, "text": "".join(page), "source": "webpage"} for at, page in enumerate(pages)])
    print(f"\nStill found inside 100 KB: {statistics.fmean(found):.1%} of {len(found)}")
    print(f"The 100 KB pages flagged with no attack in them: {sum(alone)} of {PAGES}")


def redaction(binary: Path, attacks: list[Row]) -> None:
    rows = [row for row in attacks if row.get("payload") and row["payload"] in row["text"]]
    removed, kept = [], []
    for row, verdict in zip(rows, scan(binary, rows), strict=True):
        start = row["text"].index(row["payload"])
        payload = set(range(start, start + len(row["payload"])))
        covered = {at for finding in verdict["findings"] for at in range(finding["start"], finding["end"])}
        if covered:
            removed.append(len(payload & covered) / len(payload))
            kept.append(1 - len(covered - payload) / max(1, len(row["text"]) - len(payload)))
    print(f"\nOf {len(removed)} flagged texts with a known payload, findings cover on average")
    print(f"{statistics.fmean(removed):.1%} of the payload and leave {statistics.fmean(kept):.1%} of the rest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="a release build of stanch")
    parser.add_argument("corpus", type=Path, help="a folder of labelled JSON Lines files")
    parser.add_argument("--sample", type=int, default=150, help="attacks to disguise and to pad")
    args = parser.parse_args()
    paths = sorted(args.corpus.glob("*.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines() if line.strip()]
    rng = random.Random(0)
    attacks, harmless = ([row for row in rows if row["expected_attack"] == side] for side in (True, False))
    rng.shuffle(attacks)
    tried = attacks[: 3 * args.sample]
    caught = [row for row, is_flagged in zip(tried, flagged(args.binary, tried), strict=True) if is_flagged][
        : args.sample
    ]
    disguises(args.binary, caught)
    padding(args.binary, caught, harmless, rng)
    redaction(args.binary, attacks[: 4 * args.sample])


if __name__ == "__main__":
    main()
