"""Draws and tokenises rounds of examples in other processes, while the models train."""

import itertools
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import torch

from .export import Exporter
from .mixture import Mixture
from .pool import Pool, columns, pool_of

DRAWS_PER_CORE = 3

# Set before the workers fork, which spares pickling all the text for each.
_job: tuple[Mixture, Exporter]


def _draw(seed: int) -> dict[str, Any]:
    mixture, exporter = _job
    examples = mixture.draw(seed)
    return columns(examples, exporter.tokens(examples), {example.group for example in mixture.written})


def start(mixture: Mixture, exporter: Exporter, device: torch.device) -> Iterator[Pool]:
    """An endless cycle of pools. Call it before anything touches the GPU, which a fork cannot survive."""
    global _job
    _job = mixture, exporter
    cores = os.cpu_count() or 1
    workers = ProcessPoolExecutor(max(1, cores - 3), multiprocessing.get_context("fork"))
    draws = [workers.submit(_draw, seed) for seed in range(DRAWS_PER_CORE * cores)]
    workers.shutdown(wait=False)
    return (pool_of(draw.result(), device) for draw in itertools.cycle(draws))
