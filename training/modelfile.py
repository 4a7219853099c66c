"""Quantises tensors into the layouts that crates/stanch-model reads."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

FORMAT = b"stanch-model-1"
# matmul.rs adds eight products in 16 bits, so the weights of either sign among those eight must sum to at most this.
MAX_LANE_SUM = 128
# The step of a 16-level grid that fits a normal distribution best, in standard deviations.
FOUR_BIT_STEP = 0.35


def save(folder: Path, name: str, tensors: dict[str, Tensor]) -> None:
    tensors = {key: tensor.detach().contiguous() for key, tensor in tensors.items()}
    save_file(tensors | {"format": torch.tensor(list(FORMAT), dtype=torch.uint8)}, folder / f"{name}.safetensors")


def linear(name: str, layer: nn.Linear, input_scale: float = 1.0) -> dict[str, Tensor]:
    weight = layer.weight.detach() * input_scale
    outputs, inputs = weight.shape
    # Rounding can add a half to each of the eight.
    scales = _largest_lane_sum(weight).clamp_min(1e-12) / (MAX_LANE_SUM - 4)
    levels = (weight / scales[:, None]).round()
    assert _largest_lane_sum(levels).max() <= MAX_LANE_SUM
    panels = levels.to(torch.int8).view(outputs // 16, 16, inputs // 4, 4).transpose(1, 2)
    parts = {"panels": panels, "scales": scales, "sums": levels.sum(1) * scales, "biases": layer.bias}
    return {f"{name}.{part}": tensor for part, tensor in parts.items()}


def _largest_lane_sum(weight: Tensor) -> Tensor:
    """Of every 16 inputs, a lane takes the first or the second pair of each four."""
    lanes = torch.stack([weight, -weight], dim=1).relu().view(len(weight), 2, -1, 4, 2, 2).sum((3, 5))
    return lanes.flatten(1).amax(1)


def save_embeddings(folder: Path, words: Tensor, positions: Tensor, norm: Tensor) -> None:
    # What all words share moves to the positions, which leaves the four bits for what differs.
    shared = words.mean(0)
    words = words - shared
    scales = words.square().mean(1).sqrt() * FOUR_BIT_STEP
    low, high = (words / scales[:, None] + 7.5).round().clamp(0, 15).to(torch.uint8).chunk(2, dim=1)
    save(
        folder,
        "embeddings",
        {"levels": low | high << 4, "scales": scales, "positions": positions + shared, "norm": norm},
    )


def load_embeddings(folder: Path) -> tuple[Tensor, Tensor, Tensor]:
    """Words, positions and norm exactly as Rust reads them, so that training sees the rounding."""
    tensors = load_file(folder / "embeddings.safetensors")
    levels = torch.cat([tensors["levels"] & 15, tensors["levels"] >> 4], dim=1)
    return (levels - 7.5) * tensors["scales"][:, None], tensors["positions"], tensors["norm"]
