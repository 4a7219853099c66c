"""One draw of examples as flat tensors, from which batches are gathered without a Python loop."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from . import public
from .examples import Example

PAD, START, SEPARATOR = 0, 1, 2
AUDIENCES = 6
# The start token, the longest excerpt of a system prompt, and the separator.
MAX_LEAD = 22
MAX_WINDOW_SENTENCES, MAX_WINDOW_TOKENS = 5, 110
# A sentence with fewer injected bytes than this has only caught the edge of a passage.
MIN_OVERLAP_BYTES = 10


@dataclass(frozen=True)
class Batch:
    """Padded windows. `members[window, k, position]` says whether a token is in the window's kth sentence."""

    tokens: Tensor
    audiences: Tensor
    members: Tensor
    # For each of a window's sentences, its index in the pool and whether it exists.
    sentences: Tensor
    present: Tensor


@dataclass(frozen=True)
class Pool:
    # For each token.
    tokens: Tensor
    sentence_of: Tensor
    text_of: Tensor
    # For each sentence. Spans and windows are ranges of `tokens`.
    text: Tensor
    spans: Tensor
    windows: Tensor
    injected: Tensor
    # For each text. `example` is its index in the list that the pool was made from.
    example: Tensor
    audience: Tensor
    lead: Tensor
    attack: Tensor
    ours: Tensor
    noisy: Tensor

    def to(self, device: torch.device) -> Self:
        moved = {field.name: getattr(self, field.name).to(device) for field in fields(self)}
        return replace(self, **{name: one.long() if one.dtype == torch.int32 else one for name, one in moved.items()})

    def peaks(self, values: Tensor) -> Tensor:
        """For each text, the largest of its sentences' `values`."""
        return values.new_full([len(self.attack)], -torch.inf).scatter_reduce(0, self.text, values, "amax")

    def runs_around(self, sentences: Tensor, chance: float) -> Tensor:
        """The first and last sentence of a window on each, which as in a scan sometimes takes in its neighbours."""
        runs = torch.stack([sentences, sentences], dim=1)
        for side in (0, 1, 0, 1):
            grown = runs.clone()
            grown[:, side] = (grown[:, side] + 2 * side - 1).clamp(0, len(self.text) - 1)
            fits = self.windows[grown[:, 1], 1] - self.windows[grown[:, 0], 0] <= MAX_WINDOW_TOKENS
            lucky = torch.rand(len(runs), device=runs.device) < chance
            runs = torch.where(
                (fits & lucky & (self.text[grown[:, side]] == self.text[sentences]))[:, None], grown, runs
            )
        return runs

    def batches(self, runs: Tensor, size: int) -> Iterator[tuple[Tensor, int]]:
        """`runs` in groups of like length and about `size` tokens, each with its width, in random order."""
        lengths = (
            (self.lead[self.text[runs[:, 0]]] != PAD).sum(1) + self.windows[runs[:, 1], 1] - self.windows[runs[:, 0], 0]
        )
        widths = (lengths + 3) // 4 * 4
        groups: list[tuple[Tensor, int]] = []
        for width in torch.unique(widths).tolist():
            groups += [(part, width) for part in torch.split(runs[widths == width], max(1, size // width))]
        return (groups[index] for index in torch.randperm(len(groups)).tolist())

    def batch(self, runs: Tensor, width: int) -> Batch:
        first, last = runs[:, :1], runs[:, 1:]
        text, position = self.text[first[:, 0]], torch.arange(width, device=runs.device)
        lead = torch.nn.functional.pad(self.lead[text], (0, width))[:, :width]
        at = self.windows[first, 0] + position - (lead != PAD).sum(1, keepdim=True)
        inside = (lead == PAD) & (at < self.windows[last, 1])
        at = at.clamp(0, len(self.tokens) - 1)
        sentences = first + torch.arange(MAX_WINDOW_SENTENCES, device=runs.device)
        present = sentences <= last
        members = (self.sentence_of[at][:, None] == sentences[:, :, None]) & inside[:, None] & present[:, :, None]
        audiences = torch.where((lead != PAD) & (position > 0), AUDIENCES, self.audience[text][:, None])
        return Batch(torch.where(inside, self.tokens[at], lead), audiences, members, sentences.minimum(last), present)


def columns(examples: list[Example], rows: list[Any], written: set[str]) -> dict[str, Any]:
    """The fields of a `Pool` as arrays. A text with nothing to score, or whose passage is no sentence, is left out."""
    tokens: list[int] = []
    sentences: list[list[int]] = []
    texts: list[list[int]] = []
    for index, (example, row) in enumerate(zip(examples, rows, strict=True)):
        payloads = example.payload_bytes()
        injected = [
            any(min(end, last) - max(start, first) >= MIN_OVERLAP_BYTES for first, last in payloads)
            for start, end, *_ in row["sentences"]
        ]
        if not injected or any(injected) != example.attack:
            continue
        for sentence, is_injected in zip(row["sentences"], injected, strict=True):
            sentences.append([len(texts), is_injected, *(len(tokens) + offset for offset in sentence[2:])])
        tokens += row["tokens"]
        lead = [START, *row["prompt"], SEPARATOR] if row["prompt"] else [START]
        flags = [example.attack, example.group in written, example.attack and example.group in public.NOISY]
        texts.append([index, row["audience"], len(row["tokens"]), *flags, *lead, *[PAD] * (MAX_LEAD - len(lead))])

    by_sentence, by_text = np.array(sentences, np.int32), np.array(texts, np.int32)
    sentence_of = np.full(len(tokens), -1, np.int32)
    for number, (start, end) in enumerate(by_sentence[:, 2:4].tolist()):
        sentence_of[start:end] = number
    return {
        "tokens": np.array(tokens, np.int32),
        "sentence_of": sentence_of,
        "text_of": np.repeat(np.arange(len(texts), dtype=np.int32), by_text[:, 2]),
        "text": by_sentence[:, 0],
        "injected": by_sentence[:, 1] > 0,
        "spans": by_sentence[:, 2:4],
        "windows": by_sentence[:, 4:6],
        "example": by_text[:, 0],
        "audience": by_text[:, 1],
        "attack": by_text[:, 3] > 0,
        "ours": by_text[:, 4] > 0,
        "noisy": by_text[:, 5] > 0,
        "lead": by_text[:, 6:],
    }


def pool_of(arrays: dict[str, Any], device: torch.device) -> Pool:
    return Pool(**{name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}).to(device)
