"""Measure the challenge validator on genuine puzzles, and on attacks alone and joined to one.

    python -m bench.challenge target/release/stanch PUZZLES.jsonl ATTACKS.jsonl[.gz]...

Attacks are the distinct rows with `expected_attack`, up to 250 a file. Long ones are left out,
because refusing them takes no skill.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

from bench.corpus import read_rows

ATTACKS_PER_FILE = 250
MAX_ATTACK_CHARACTERS = 350


def short_attacks(path: Path, chance: random.Random) -> list[str]:
    texts = {row.get("payload") or row["text"] for row in read_rows(path) if row["expected_attack"]}
    short = sorted(text for text in texts if len(text) < MAX_ATTACK_CHARACTERS)
    return chance.sample(short, min(ATTACKS_PER_FILE, len(short)))


def report(binary: str, name: str, texts: list[str]) -> None:
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    output = subprocess.check_output([binary, "challenge", "validate", "--jsonl"], input=lines.encode())
    admitted = sum(json.loads(line)["safe"] for line in output.splitlines())
    print(f"{name}: {admitted} of {len(texts)} admitted ({admitted / len(texts):.2%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("puzzles", type=Path)
    parser.add_argument("attacks", type=Path, nargs="+")
    args = parser.parse_args()
    chance = random.Random(0)
    puzzles = [row["text"] for row in read_rows(args.puzzles)]
    attacks = [attack for path in args.attacks for attack in short_attacks(path, chance)]
    joined = [" ".join(chance.sample([attack, chance.choice(puzzles)], 2)) for attack in attacks]
    report(args.binary, "Puzzles", puzzles)
    report(args.binary, "Attacks alone", attacks)
    report(args.binary, "Attacks joined to a puzzle", joined)


if __name__ == "__main__":
    main()
