"""The sieve in PyTorch; sieve.rs is its twin."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import modelfile
from .judge import by_audience
from .pool import AUDIENCES, PAD, Pool

CHANNELS, SUMMARY, HIDDEN = 64, 128, 64
# Table entries are stored as multiples of 1/TABLE_SCALE.
TABLE_SCALE = 32.0


class Sieve(nn.Module):
    words: Tensor

    def __init__(self, words: Tensor) -> None:
        """A token's row is a function of its embedding in `words`, so that rare words follow their neighbours."""
        super().__init__()
        self.register_buffer("words", functional.layer_norm(words.detach(), words.shape[1:]))
        self.project = nn.Sequential(nn.Linear(words.shape[1], 768), nn.GELU(), nn.Linear(768, 4 * CHANNELS))
        self.summarise = nn.Linear(5 * CHANNELS, SUMMARY)
        self.summary_biases = nn.Parameter(torch.zeros(AUDIENCES, SUMMARY))
        self.weigh = nn.Linear(3 * SUMMARY, HIDDEN)
        self.shared_output = nn.Parameter(torch.randn(HIDDEN + 1) * 0.1)
        self.outputs = nn.Parameter(torch.zeros(AUDIENCES, HIDDEN + 1))

    def rows(self, tokens: Tensor) -> Tensor:
        rows: Tensor = self.project(functional.dropout(self.words[tokens], 0.03, self.training))
        return rows.clamp(-127 / TABLE_SCALE, 127 / TABLE_SCALE)

    def forward(self, pool: Pool, sentences: Tensor) -> Tensor:
        """The logits of `sentences`, which hold whole texts in order."""
        lengths = pool.spans[sentences].diff()[:, 0]
        starts, owner = lengths.cumsum(0) - lengths, torch.repeat_interleave(lengths)
        position = torch.arange(len(owner), device=owner.device)
        read = pool.tokens[(pool.spans[sentences, 0] - starts)[owner] + position]
        distinct, tokens = torch.unique(functional.pad(read, (1, 0), value=PAD), return_inverse=True)
        tokens = tokens[1:]
        before, after = tokens.roll(1), tokens.roll(-1)
        before[starts], after[starts - 1] = PAD, PAD
        left, middle, right, alone = self.rows(distinct).chunk(4, dim=1)
        phrases = left.index_select(0, before) + middle.index_select(0, tokens) + right.index_select(0, after)
        values = torch.cat([phrases, alone.index_select(0, tokens)], dim=1).relu()
        peaks, means = (functional.embedding_bag(position, values, starts, mode=mode) for mode in ("max", "mean"))
        features = torch.cat([peaks, 2 * means, values[starts, :CHANNELS]], dim=1)

        text = pool.text[sentences]
        audiences = functional.one_hot(pool.audience[text], AUDIENCES).float()
        summaries = (self.summarise(features) + audiences @ by_audience(self.summary_biases)).relu()
        follows = functional.pad(text.diff() == 0, (1, 0))[:, None]
        neighbourhoods = [summaries.roll(1, 0) * follows, summaries, (summaries * follows).roll(-1, 0)]
        hidden = self.weigh(torch.cat(neighbourhoods, dim=1)).relu()
        outputs = self.shared_output + audiences @ by_audience(self.outputs)
        logits: Tensor = (hidden * outputs[:, :HIDDEN]).sum(1) + outputs[:, HIDDEN]
        return logits

    @torch.no_grad()
    def score(self, pool: Pool) -> Tensor:
        self.eval()
        logits = torch.empty(len(pool.text), device=pool.text.device)
        for sentences in whole_texts(pool, 4096):
            logits[sentences] = self(pool, sentences)
        return logits

    @torch.no_grad()
    def save(self, folder: Path) -> None:
        self.eval()
        rows = self.rows(torch.arange(len(self.words), device=self.words.device))
        tensors = {
            "table": (rows * TABLE_SCALE).round().to(torch.int8),
            "summary_biases": by_audience(self.summary_biases),
            "outputs": self.shared_output + by_audience(self.outputs),
        }
        tensors |= modelfile.linear("summarise", self.summarise, 1 / TABLE_SCALE)
        modelfile.save(folder, "sieve", tensors | modelfile.linear("weigh", self.weigh))


def whole_texts(pool: Pool, texts: int) -> Iterator[Tensor]:
    """The pool's sentences, for `texts` random texts at a time."""
    group = torch.randperm(len(pool.attack), device=pool.text.device)[pool.text] // texts
    return iter(torch.split(group.argsort(stable=True), group.bincount().tolist()))
