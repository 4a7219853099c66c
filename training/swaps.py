"""Swaps word pieces for their nearest neighbours, which in a multilingual encoder are mostly translations."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from . import vocabulary
from .pool import Pool

NEIGHBOURS = 24
MIN_SIMILARITY = 0.4


class Swaps:
    def __init__(self, words: Tensor) -> None:
        pieces = [piece.removeprefix(vocabulary.WORD_START) for piece in vocabulary.tokens()]
        # A short Latin or Cyrillic piece means too many things to have a translation.
        is_word = [piece[0].isalpha() and (len(piece) >= 3 or ord(piece[0]) > 0x590) for piece in pieces]
        meaningful = torch.tensor(is_word, device=words.device)
        directions = functional.normalize(words - words.mean(0), dim=1) * meaningful[:, None]
        nearest = [(part @ directions.T).topk(NEIGHBOURS + 1) for part in torch.split(directions, 2048)]
        self.neighbours = torch.cat([found.indices for found in nearest])
        self.neighbours[:, 0] = torch.arange(len(words), device=words.device)
        self.choices = (torch.cat([found.values for found in nearest]) >= MIN_SIMILARITY).sum(1).clamp_min(1)

    def apply(self, pool: Pool, share: float, most: float) -> tuple[Pool, Tensor]:
        """In `share` of the texts, up to `most` of the tokens are swapped. Also returns each text's rate."""
        chosen, rates = torch.rand(2, len(pool.attack), device=pool.tokens.device)
        rates = rates * most * (chosen < share)
        swapped, picks = torch.rand(2, len(pool.tokens), device=pool.tokens.device)
        ranks = (picks * self.choices[pool.tokens]).long().clamp_max(NEIGHBOURS) * (swapped < rates[pool.text_of])
        return replace(pool, tokens=self.neighbours[pool.tokens, ranks]), rates
