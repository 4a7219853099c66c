"""Prunes the encoder's 250,000 word pieces to those of our languages, in the firewall's canonical form."""

import json
import math
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import torch
from tokenizers import Tokenizer

from . import encoder, modelfile
from .export import MODELS, Exporter

SIZE = 48_000
POSITIONS = 176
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
    "THAI",
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HANGUL",
)
# The encoder's own piece frequencies count as a corpus of this many pieces.
PRIOR_PIECES = 1e6


def build(texts: list[str], exporter: Exporter, work: Path) -> None:
    """Writes vocabulary.txt, and the embeddings that go with it."""
    pieces: list[tuple[str, float]] = json.loads(Path(encoder.tokenizer_file()).read_bytes())["model"]["vocab"]
    tokenizer = Tokenizer.from_file(encoder.tokenizer_file())
    tokenizer.no_padding()
    counts = Counter(piece for encoding in tokenizer.encode_batch(texts) for piece in set(encoding.ids))

    # Pieces that differ only in case or accents become one, with the weighted mean of their embeddings.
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

    weights = encoder.weights()
    table = weights["embeddings.word_embeddings.weight"]
    rows = [table[tokenizer.token_to_id(piece)] for piece in SPECIAL.values()]
    for key in kept:
        shares = torch.tensor(list(members[key].values())) ** 2
        rows.append(shares / shares.sum() @ table[list(members[key])])
    positions = weights["embeddings.position_embeddings.weight"][:POSITIONS]
    positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    norm = torch.cat([weights["embeddings.LayerNorm.weight"], weights["embeddings.LayerNorm.bias"]])
    modelfile.save_embeddings(work, torch.stack(rows), positions, norm)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" and unicodedata.name(character, "").startswith(SCRIPTS)
