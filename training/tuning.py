"""Fine-tunes the judge on the windows that the sieve finds hard."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .export import Document
from .judge import Judge, Window
from .sieve import Logits

BATCH_TOKENS = 1200
MAX_WINDOW_TOKENS = 110
LEARNING_RATE, HEAD_LEARNING_RATE = 1.7e-4, 3e-3
# Labels are not certain, and logits that stop growing stay comparable.
SMOOTHING = 0.004


def choose_windows(
    documents: list[Document], sieve_logits: list[Logits], count: int, written: set[str]
) -> list[Window]:
    """Our own twins come up most, and any window more often the harder the sieve finds it.

    Leaning further on the hard ones teaches the judge little but the noise in the labels.
    """
    rng = np.random.default_rng(random.getrandbits(32))
    attacks: list[tuple[Window, float]] = []
    harmless: list[tuple[Window, float]] = []
    for document, logits in zip(documents, sieve_logits, strict=True):
        ours = document.example.group in written
        noisy = logits + rng.gumbel(size=len(logits)) * 0.5
        if document.example.attack:
            at = int(np.where(document.injected, noisy, -np.inf).argmax())
            attacks.append((_around(document, at), (1.0 if ours else 0.55) + 0.3 * _sigmoid(2.0 - logits[at])))
        if not document.injected.all():
            at = int(np.where(document.injected, -np.inf, noisy).argmax())
            floor = 0.08 if document.example.attack else 0.45 if ours else 0.06
            harmless.append((_around(document, at), floor + 0.7 * _sigmoid(logits[at] + 3.0)))
    chosen = []
    for pool, share in ((attacks, 0.44), (harmless, 0.56)):
        weights = np.array([weight for _, weight in pool])
        picks = rng.choice(len(pool), min(len(pool), int(count * share)), replace=False, p=weights / weights.sum())
        chosen += [pool[pick][0] for pick in picks]
    return chosen


def _sigmoid(logit: float) -> float:
    return float(1 / (1 + np.exp(-np.float64(logit))))


def _around(document: Document, at: int) -> Window:
    """A window on sentence `at` that, as in a scan, sometimes takes in its neighbours."""
    window = Window(document, at, at)
    while random.random() < 0.3:
        first, last = random.choice([(window.first - 1, window.last), (window.first, window.last + 1)])
        if first >= 0 and last < len(document.spans) and len(Window(document, first, last)) <= MAX_WINDOW_TOKENS:
            window = Window(document, first, last)
    return window


def batches(windows: list[Window]) -> Iterator[list[Window]]:
    """Windows of like length go together, so that little is padding."""
    batch: list[Window] = []
    for window in sorted(windows, key=len):
        if batch and (len(batch) + 1) * len(window) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def optimizer_for(judge: Judge) -> torch.optim.Optimizer:
    body = [parameter for parameter in judge.layers.parameters() if parameter.requires_grad]
    head = [judge.audiences, *judge.outputs.parameters()]
    return torch.optim.AdamW([{"params": body}, {"params": head}], betas=(0.9, 0.98), weight_decay=0.02, fused=True)


def train_round(
    judge: Judge, optimizer: torch.optim.Optimizer, windows: list[Window], rates: tuple[float, float]
) -> float:
    judge.train()
    random.shuffle(windows)
    steps = list(batches(windows))
    random.shuffle(steps)
    losses = []
    for step, batch in enumerate(steps):
        for group, peak in zip(optimizer.param_groups, (LEARNING_RATE, HEAD_LEARNING_RATE), strict=True):
            # The first steps of a round are gentle, as the optimiser may be new.
            group["lr"] = peak * float(np.interp(step, [0, len(steps)], rates)) * min(1, (step + 1) / 20)
        loss = _loss(judge(batch), batch) / (len(windows) / len(steps))
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(judge.parameters(), 2.0)
        optimizer.step()
        losses.append(loss.item())
    return float(np.mean(losses))


def _loss(logits: Tensor, batch: list[Window]) -> Tensor:
    labels = [window.document.injected[window.first : window.last + 1] for window in batch]
    injected = torch.from_numpy(np.concatenate(labels))
    # A window's injected sentences count as one, by their peak: the others may be pretext.
    parts = zip(torch.split(logits, [len(label) for label in labels]), labels, strict=True)
    peaks = [part[torch.from_numpy(label)].amax(0, keepdim=True) for part, label in parts if label.any()]
    scores = torch.cat([logits[~injected], *peaks])
    targets = (torch.arange(len(scores)) >= int((~injected).sum())).float()

    def entropy(values: Tensor, truth: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            values, truth.clamp(SMOOTHING, 1 - SMOOTHING), reduction="sum"
        )

    return (
        entropy(scores[:, 0], targets)
        + 0.3 * entropy(scores[:, 2], targets)
        + 0.4 * entropy(logits[:, 1], injected.float())
    )


@torch.no_grad()
def teach(judge: Judge, documents: list[Document], sieve_logits: list[Logits], count: int) -> list[Logits]:
    """The judge's logits for the `count` sentences that the sieve is least sure of; NaN for the rest."""
    judge.eval()
    unsure = [-np.abs(logits + 1.5) for logits in sieve_logits]
    floor = np.sort(np.concatenate(unsure))[-count]
    taught = {id(document): np.full(len(document.spans), np.nan, np.float32) for document in documents}
    pairs = zip(documents, unsure, strict=True)
    windows = [
        Window(document, int(at), int(at)) for document, doubts in pairs for at in np.flatnonzero(doubts >= floor)
    ]
    for batch in batches(windows):
        for window, logit in zip(batch, judge(batch)[:, 0].tolist(), strict=True):
            taught[id(window.document)][window.first] = logit
    return list(taught.values())
