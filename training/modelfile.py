"""Quantises tensors into the layouts that crates/stanch-model reads."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

FORMAT = b"stanch-model-1"
# Seven bits, so that AVX2 can add two products in 16 bits.
MAX_WEIGHT = 63
# The step of a 16-level grid that fits a normal distribution best, in standard deviations.
FOUR_BIT_STEP = 0.35


def save(folder: Path, name: str, tensors: dict[str, Tensor]) -> None:
    tensors = {key: tensor.detach().contiguous() for key, tensor in tensors.items()}
    save_file(tensors | {"format": torch.tensor(list(FORMAT), dtype=torch.uint8)}, folder / f"{name}.safetensors")


def linear(name: str, layer: nn.Linear, input_scale: float = 1.0) -> dict[str, Tensor]:
    weight = layer.weight.detach() * input_scale
    scales = weight.abs().amax(1).clamp_min(1e-12) / MAX_WEIGHT
    levels = (weight / scales[:, None]).round()
    outputs, inputs = levels.shape
    panels = levels.to(torch.int8).view(outputs // 16, 16, inputs // 4, 4).transpose(1, 2)
    parts = {"panels": panels, "scales": scales, "sums": levels.sum(1) * scales, "biases": layer.bias}
    return {f"{name}.{part}": tensor for part, tensor in parts.items()}


def save_embeddings(folder: Path, words: Tensor, positions: Tensor, norm: Tensor) -> None:
    # What all words share moves to the positions, which leaves the four bits for what differs.
    shared = words.mean(0)
    words = words - shared
    scales = words.square().mean(1).sqrt() * FOUR_BIT_STEP
    low, high = (words / scales[:, None] + 7.5).round().clamp(0, 15).to(torch.uint8).chunk(2, dim=1)
    save(folder, "embeddings", {"levels": low | high << 4, "scales": scales, "positions": positions + shared, "norm": norm})


def load_embeddings(folder: Path) -> tuple[Tensor, Tensor, Tensor]:
    """Words, positions and norm exactly as Rust reads them, so that training sees the rounding."""
    tensors = load_file(folder / "embeddings.safetensors")
    levels = torch.cat([tensors["levels"] & 15, tensors["levels"] >> 4], dim=1)
    return (levels - 7.5) * tensors["scales"][:, None], tensors["positions"], tensors["norm"]
