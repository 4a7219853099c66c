"""Quantises tensors into the layouts that crates/stanch-model reads."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

FORMAT = b"stanch-model-2"
# matmul.rs adds eight products in 16 bits, so the weights of either sign among those eight must sum to at most this.
MAX_LANE_SUM = 128
# The step of a 16-level grid that fits a normal distribution best, in standard deviations.
FOUR_BIT_STEP = 0.35


def save(folder: Path, name: str, tensors: dict[str, Tensor]) -> None:
    tensors = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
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


def four_bits(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as levels from 0 to 15 around 7.5, and the size of its step."""
    steps = rows.square().mean(-1, keepdim=True).sqrt() * FOUR_BIT_STEP
    return (rows / steps + 7.5).round().clamp(0, 15), steps
