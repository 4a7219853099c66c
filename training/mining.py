"""Chooses what to learn from, by how hard the sieve finds it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .pool import Pool

# The share of a noisy set's attacks, the least suspect, whose label is not believed.
NOISY_SHARE = 0.28
ATTACK_SHARE, PRETEXT_SHARE = 0.38, 0.07


@dataclass(frozen=True)
class Lessons:
    """`believed` has a row for each text, and `culprit` for each sentence."""

    believed: Tensor
    # Only some sentence of an injected passage need be the attack. This is the likeliest.
    culprit: Tensor
    chosen: Tensor


def choose(pool: Pool, sieved: Tensor, count: int) -> Lessons:
    """Our own twins come up most, and any sentence more often the harder it is.

    Leaning further on the hard ones teaches little but the noise in the labels.
    """
    suspicion = pool.peaks(sieved.masked_fill(~pool.injected, -torch.inf))
    believed = ~pool.noisy | (suspicion > suspicion[pool.noisy].quantile(NOISY_SHARE))
    shaken = (sieved + 0.5 * _gumbel(sieved)).masked_fill(~pool.injected, -torch.inf)
    culprit = pool.injected & (shaken == pool.peaks(shaken)[pool.text])

    ours, size = pool.ours[pool.text], pool.text.bincount()[pool.text]
    attacks = torch.where(ours, 1.0, 0.55) + 0.3 * (2 - sieved).sigmoid()
    harmless = torch.where(ours, 0.5, 0.1) / size**0.7 + 0.7 * (sieved + 3).sigmoid()
    kinds = [
        (culprit, attacks, ATTACK_SHARE),
        (pool.injected & ~culprit, attacks / size, PRETEXT_SHARE),
        (~pool.injected, harmless, 1 - ATTACK_SHARE - PRETEXT_SHARE),
    ]
    chosen = []
    for among, weights, share in kinds:
        keys = (weights.log() + _gumbel(weights)).masked_fill(~among, -torch.inf)
        chosen.append(keys.topk(min(int(count * share), int(among.sum()))).indices)
    together = torch.cat(chosen)
    return Lessons(believed, culprit, together[torch.randperm(len(together), device=together.device)])


def _gumbel(like: Tensor) -> Tensor:
    return -torch.empty_like(like).exponential_().log()
