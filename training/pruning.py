"""Narrows the judge's feed-forward layers, which makes both training and scanning a third faster."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

from .judge import Judge, Layer
from .pool import Batch

KEPT_NEURONS, DROPPED_AT_ONCE = 704, 104


@torch.no_grad()
def prune(judge: Judge, batches: Iterable[Batch]) -> None:
    """Keeps the neurons that matter most on `batches`, and refits them to stand in for the rest."""
    judge.eval()
    layers = [layer for layer in judge.layers if isinstance(layer, Layer)]
    seen: dict[nn.Module, list[Tensor]] = {layer.expand: [] for layer in layers}

    def record(module: nn.Module, _: object, output: Tensor) -> None:
        seen[module].append(functional.gelu(output).flatten(0, -2))

    # The hooks go with the layers that they are on.
    for expand in seen:
        expand.register_forward_hook(record)
    for batch in batches:
        judge(batch)
    for layer in layers:
        _refit(layer, torch.cat(seen[layer.expand]))


def _refit(layer: Layer, activations: Tensor) -> None:
    expand, contract = layer.expand, layer.contract
    mean, covariance = activations.mean(0), activations.T.cov().double()
    covariance.diagonal().add_(covariance.diag().mean() * 1e-2)
    weight, kept = contract.weight.double(), torch.arange(len(mean), device=mean.device)
    while True:
        inverse = torch.linalg.inv(covariance[kept][:, kept])
        refitted = (weight @ covariance[:, kept] @ inverse).float()
        if len(kept) == KEPT_NEURONS:
            break
        # The error that dropping each neuron would add, once the others have made up for it.
        loss = refitted.square().sum(0) / inverse.diag()
        kept = kept[loss.topk(max(KEPT_NEURONS, len(kept) - DROPPED_AT_ONCE)).indices]
    layer.expand = nn.Linear(expand.in_features, KEPT_NEURONS, device=mean.device)
    layer.contract = nn.Linear(KEPT_NEURONS, contract.out_features, device=mean.device)
    layer.expand.load_state_dict({"weight": expand.weight[kept], "bias": expand.bias[kept]})
    layer.contract.load_state_dict({"weight": refitted, "bias": contract(mean) - refitted @ mean[kept]})
