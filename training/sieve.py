"""The sieve in PyTorch; sieve.rs is its twin."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from . import encoder, modelfile
from .export import Document

CHANNELS, SUMMARY, HIDDEN, AUDIENCES = 48, 64, 32, 6
# Table entries are stored as multiples of 1/TABLE_SCALE.
TABLE_SCALE = 32.0
BATCH_DOCUMENTS = 256
LEARNING_RATE = 3e-3
# A miss here is final, while a false doubt only costs time.
ATTACK_WEIGHT = 2.0

Logits = NDArray[np.float32]


class Sieve(nn.Module):
    def __init__(self, work: Path) -> None:
        super().__init__()
        self.words = functional.layer_norm(modelfile.load_embeddings(work)[0], [encoder.WIDTH])
        self.project = nn.Sequential(nn.Linear(encoder.WIDTH, 256), nn.GELU(), nn.Linear(256, 4 * CHANNELS))
        self.summarise = nn.Linear(5 * CHANNELS, SUMMARY)
        self.summary_biases = nn.Parameter(torch.zeros(AUDIENCES, SUMMARY))
        self.weigh = nn.Linear(3 * SUMMARY, HIDDEN)
        self.shared_output = nn.Parameter(torch.randn(HIDDEN + 1) * 0.1)
        self.outputs = nn.Parameter(torch.zeros(AUDIENCES, HIDDEN + 1))

    def rows(self, tokens: Tensor) -> Tensor:
        words = self.words[tokens]
        if self.training:
            words = words + (torch.rand_like(words) - 0.5) * 1.2
        rows: Tensor = self.project(words)
        return rows.clamp(-127 / TABLE_SCALE, 127 / TABLE_SCALE)

    def by_audience(self, table: Tensor) -> Tensor:
        """A guarded audience is rare, so it is learned as a change to the unguarded one."""
        plain = table[0::2]
        return torch.stack([plain, plain + table[1::2]], dim=1).flatten(0, 1)

    def forward(self, documents: list[Document]) -> Tensor:
        """The logits of all sentences, one document after another."""
        pieces = [document.tokens[start:end] for document in documents for start, end in document.spans.tolist()]
        lengths = torch.tensor([len(piece) for piece in pieces])
        starts = lengths.cumsum(0) - lengths
        distinct, tokens = torch.unique(torch.from_numpy(np.concatenate([[0], *pieces])), return_inverse=True)
        tokens = tokens[1:]
        if self.training:
            tokens = tokens * (torch.rand(len(tokens)) > 0.06)
        before, after = tokens.roll(1), tokens.roll(-1)
        before[starts], after[starts - 1] = 0, 0
        left, middle, right, alone = (part.contiguous() for part in self.rows(distinct).chunk(4, dim=1))
        phrases = (left.index_select(0, before) + middle.index_select(0, tokens) + right.index_select(0, after)).relu()
        pooled = [
            functional.embedding_bag(index, values, starts, mode=mode) * factor
            for mode, factor in (("max", 1), ("mean", 2))
            for index, values in ((torch.arange(len(tokens)), phrases), (tokens, alone.relu()))
        ]
        features = functional.dropout(torch.cat([*pooled, phrases[starts]], dim=1), 0.05, self.training)

        counts = torch.tensor([len(document.spans) for document in documents])
        audiences = torch.tensor([document.audience for document in documents]).repeat_interleave(counts)
        summaries = (self.summarise(features) + self.by_audience(self.summary_biases)[audiences]).relu()
        follows = torch.ones(len(summaries), 1).index_fill(0, counts.cumsum(0) - counts, 0)
        neighbourhoods = [summaries.roll(1, 0) * follows, summaries, (summaries * follows).roll(-1, 0)]
        hidden = self.weigh(torch.cat(neighbourhoods, dim=1)).relu()
        outputs = (self.shared_output + self.by_audience(self.outputs))[audiences]
        logits: Tensor = (hidden * outputs[:, :HIDDEN]).sum(1) + outputs[:, HIDDEN]
        return logits

    @torch.no_grad()
    def score(self, documents: list[Document]) -> list[Logits]:
        self.eval()
        logits = np.concatenate([self(batch).numpy() for batch in _batches(documents, 4 * BATCH_DOCUMENTS)])
        return np.split(logits, np.cumsum([len(document.spans) for document in documents])[:-1])

    @torch.no_grad()
    def save(self, work: Path) -> None:
        self.eval()
        tensors = {
            "table": (self.rows(torch.arange(len(self.words))) * TABLE_SCALE).round().to(torch.int8),
            "summary_biases": self.by_audience(self.summary_biases),
            "outputs": self.shared_output + self.by_audience(self.outputs),
        }
        tensors |= modelfile.linear("summarise", self.summarise, 1 / TABLE_SCALE) | modelfile.linear(
            "weigh", self.weigh
        )
        modelfile.save(work, "sieve", tensors)


def optimizer_for(sieve: Sieve) -> torch.optim.Optimizer:
    return torch.optim.AdamW(sieve.parameters(), weight_decay=0.05, fused=True)


def train_round(
    sieve: Sieve,
    optimizer: torch.optim.Optimizer,
    lessons: list[tuple[Document, Logits | None]],
    rates: tuple[float, float],
) -> float:
    """One pass. A lesson may carry the judge's logits, with NaN for the sentences that it did not read."""
    sieve.train()
    random.shuffle(lessons)
    losses = []
    for first in range(0, len(lessons), BATCH_DOCUMENTS):
        batch = lessons[first : first + BATCH_DOCUMENTS]
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * float(np.interp(first, [0, len(lessons)], rates))
        loss = _loss(sieve([document for document, _ in batch]), batch) / len(batch)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(sieve.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
    return float(np.mean(losses))


def _loss(logits: Tensor, batch: list[tuple[Document, Logits | None]]) -> Tensor:
    injected = torch.from_numpy(np.concatenate([document.injected for document, _ in batch]))
    sizes = torch.tensor(
        [int(document.injected.sum()) for document, _ in batch if document.example.attack], dtype=torch.long
    )
    # Only some sentence of an injected passage need be the attack; the others may be pretext.
    passages = torch.arange(len(sizes)).repeat_interleave(sizes)
    peaks = torch.zeros(len(sizes)).index_add(0, passages, logits[injected].clamp(-30, 30).exp()).log()
    loss = functional.softplus(logits[~injected]).sum() + ATTACK_WEIGHT * functional.softplus(-peaks).sum()

    unread = [
        np.full(len(document.spans), np.nan, np.float32) if taught is None else taught for document, taught in batch
    ]
    teacher = torch.from_numpy(np.concatenate(unread))
    read = ~teacher.isnan()
    soft = functional.binary_cross_entropy_with_logits(logits[read] / 2, (teacher[read] / 2).sigmoid(), reduction="sum")
    return loss + 2 * soft


def _batches(documents: list[Document], size: int) -> Iterator[list[Document]]:
    return (documents[first : first + size] for first in range(0, len(documents), size))
