"""What the models are trained toward: the labels, or a larger model's scores and states."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .judge import ATTACK, EARLY, INJECTED, Judge
from .pool import PAD, Batch, Pool

# Labels are not certain, and logits that stop growing stay comparable.
SMOOTHING = 0.003
TEMPERATURE = 2.0
EARLY_WEIGHT = 0.2


def _entropy(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth.expand_as(logits), reduction="none")


def _soft(logits: Tensor, taught: Tensor) -> Tensor:
    return TEMPERATURE**2 * _entropy(logits / TEMPERATURE, (taught / TEMPERATURE).sigmoid())


def _column_weights(logits: Tensor) -> Tensor:
    """How much each column counts as an attack logit."""
    column = torch.arange(logits.shape[-1], device=logits.device)
    return (column == ATTACK) + EARLY_WEIGHT * (column >= EARLY)


def on_labels(logits: Tensor, batch: Batch, pool: Pool, culprit: Tensor, believed: Tensor) -> Tensor:
    """A window's injected sentences count as one, by their peak, and only if the culprit is among them."""
    counted = batch.present & believed[pool.text[batch.sentences]]
    injected = pool.injected[batch.sentences]
    truth = injected.float().clamp(SMOOTHING, 1 - SMOOTHING)
    by_sentence = _entropy(logits, truth[:, :, None])
    peaks = logits.masked_fill(~(injected & counted)[:, :, None], -30).amax(1)
    has_culprit = (culprit[batch.sentences] & counted).any(1)
    attack = (by_sentence * (counted & ~injected)[:, :, None]).sum(1)
    attack = attack + _entropy(peaks, truth.amax(1, keepdim=True)) * has_culprit[:, None]
    return (attack @ _column_weights(logits) + 0.4 * (by_sentence[:, :, INJECTED] * counted).sum(1)).mean()


def on_scores(logits: Tensor, taught: Tensor, batch: Batch) -> Tensor:
    attack = (_soft(logits, taught[:, :, ATTACK, None]) * _column_weights(logits)).sum(2)
    return ((attack + 0.5 * _soft(logits[:, :, INJECTED], taught[:, :, INJECTED])) * batch.present).sum(1).mean()


class OnStates(nn.Module):
    """Every token's state says far more about a text than one score does."""

    # The layers of the student and of the teacher that are compared.
    PAIRS = ((1, 8), (3, 16))

    def __init__(self, student: Judge, teacher: Judge) -> None:
        super().__init__()
        self.maps = nn.ModuleList(nn.Linear(student.width, teacher.width) for _ in self.PAIRS)

    def forward(self, ours: list[Tensor], theirs: list[Tensor], batch: Batch) -> Tensor:
        visible = (batch.tokens != PAD).flatten()
        errors = []
        for widen, (student, teacher) in zip(self.maps, self.PAIRS, strict=True):
            # A few dimensions of a large encoder are huge, so each is standardised.
            target = functional.batch_norm(theirs[teacher].flatten(0, 1), None, None, training=True)
            errors.append((widen(ours[student]).flatten(0, 1) - target).square().mean(1))
        return (torch.stack(errors).mean(0) * visible).sum() / visible.sum()


def sieve_on_labels(logits: Tensor, pool: Pool, sentences: Tensor, believed: Tensor) -> Tensor:
    text, injected = pool.text[sentences], pool.injected[sentences]
    harmless = (functional.softplus(logits) * (~injected & believed[text])).sum()
    odds = torch.zeros_like(believed, dtype=logits.dtype).index_add(0, text, logits.clamp(-30, 30).exp() * injected)
    # A miss here is final, while a false doubt only costs time.
    missed = 2 * (1 / odds.clamp_min(1e-12)).log1p() * (believed & (odds > 0))
    return (harmless + missed.sum()) / len(sentences)


def sieve_on_scores(logits: Tensor, taught: Tensor) -> Tensor:
    read = ~taught.isnan()
    taught = taught.nan_to_num()
    return (_soft(logits, taught) * read * (1 + taught.sigmoid())).mean()
