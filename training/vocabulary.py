"""Prunes the encoder's 250,000 word pieces to those of our languages, in the firewall's canonical form."""

import json
import math
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from tokenizers import Tokenizer

from .encoder import STUDENT
from .export import MODELS, Exporter

SIZE = 46_000
WORD_START = "▁"
# In the order of the constants in tokenizer.rs, each with the piece whose embedding it starts from.
SPECIAL = {
    "pad": "<pad>",
    "start": "<s>",
    "separator": "</s>",
    "unknown": "<unk>",
    "number": "▁12",
    "blob": "▁ID",
    "line": "▁—",
}
SCRIPTS = (
    "LATIN",
    "CYRILLIC",
    "GREEK",
    "ARABIC",
    "HEBREW",
    "DEVANAGARI",
    "BENGALI",
    "TAMIL",
    "TELUGU",
    "THAI",
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HANGUL",
)
# The encoder's own piece frequencies count as a corpus of this many pieces.
PRIOR_PIECES = 1e6


def build(texts: list[str], exporter: Exporter) -> list[dict[int, float]]:
    """Writes vocabulary.txt. Returns, for each token, the encoders' pieces that it stands for and their frequency."""
    pieces: list[tuple[str, float]] = json.loads(Path(STUDENT.tokenizer_file()).read_bytes())["model"]["vocab"]
    tokenizer = Tokenizer.from_file(STUDENT.tokenizer_file())
    tokenizer.no_padding()
    counts = Counter(piece for encoding in tokenizer.encode_batch(texts) for piece in set(encoding.ids))

    # Pieces that differ only in case or accents become one.
    members: dict[str, dict[int, float]] = defaultdict(dict)
    folded = exporter.words(piece.removeprefix(WORD_START) for piece, _ in pieces)
    for index, ((piece, log_frequency), word) in enumerate(zip(pieces, folded, strict=True)):
        is_word = bool(word) and all(map(_is_letter, word))
        is_mark = len(word) == 1 and unicodedata.category(word)[0] in "PS"
        if is_word or is_mark:
            key = WORD_START + word if is_word and piece.startswith(WORD_START) else word
            members[key][index] = counts[index] + PRIOR_PIECES * math.exp(log_frequency)

    def usefulness(key: str) -> float:
        # Without its single characters, a word cannot be spelled at all.
        return sum(members[key].values()) * (4 if len(key) == 1 else 1)

    kept = sorted(sorted(members, key=usefulness, reverse=True)[: SIZE - len(SPECIAL)])
    lines = [f"<:{name}" for name in SPECIAL] + kept
    (MODELS / "vocabulary.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")

    index_of = tokenizer.get_vocab()
    return [{index_of[piece]: 1.0} for piece in SPECIAL.values()] + [members[key] for key in kept]


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and unicodedata.name(character, "").startswith(SCRIPTS)


def tokens() -> list[str]:
    return (MODELS / "vocabulary.txt").read_text(encoding="utf-8").removesuffix("\n").split("\n")
