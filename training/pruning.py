"""Narrows the judge's feed-forward layers, which makes both training and scanning a third faster."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .judge import Judge, Layer, Window
from .tuning import batches

KEPT_NEURONS = 704


def narrow(layer: Layer) -> None:
    """Gives `layer` its narrow shape, with weights still to be set."""
    trainable = layer.expand.weight.requires_grad
    layer.expand = nn.Linear(layer.expand.in_features, KEPT_NEURONS).requires_grad_(trainable)
    layer.contract = nn.Linear(KEPT_NEURONS, layer.contract.out_features).requires_grad_(trainable)


@torch.no_grad()
def prune(judge: Judge, windows: list[Window]) -> list[float]:
    """Keeps the neurons that matter most on `windows`, and refits them to stand in for the rest.

    Returns the share of each layer's output variance that is kept.
    """
    judge.eval()
    layers = [layer for layer in judge.layers if isinstance(layer, Layer)]
    seen: dict[nn.Module, list[Tensor]] = {layer.expand: [] for layer in layers}
    hooks = [
        expand.register_forward_hook(
            lambda module, _, output: seen[module].append(functional.gelu(output).flatten(0, -2))
        )
        for expand in seen
    ]
    for batch in batches(windows):
        judge(batch)
    for hook in hooks:
        hook.remove()
    return [_refit(layer, torch.cat(seen[layer.expand])) for layer in layers]


def _refit(layer: Layer, activations: Tensor) -> float:
    expand, contract = layer.expand, layer.contract
    mean = activations.mean(0)
    centred = activations - mean
    covariance = (centred.T @ centred / len(centred)).double()
    covariance += torch.eye(len(mean)) * covariance.diag().mean() * 1e-2
    weight, kept = contract.weight.double(), torch.arange(len(mean))
    while True:
        inverse = torch.linalg.inv(covariance[kept][:, kept])
        refitted = weight @ covariance[:, kept] @ inverse
        if len(kept) == KEPT_NEURONS:
            break
        # The error that dropping each neuron would add, once the others have made up for it.
        loss = refitted.square().sum(0) / inverse.diag()
        kept = kept[loss.topk(max(KEPT_NEURONS, len(kept) - 104)).indices]
    narrow(layer)
    layer.expand.load_state_dict({"weight": expand.weight[kept], "bias": expand.bias[kept]})
    bias = contract(mean) - refitted.float() @ mean[kept]
    layer.contract.load_state_dict({"weight": refitted.float(), "bias": bias})
    return float((refitted @ covariance[kept][:, kept] * refitted).sum() / (weight @ covariance * weight).sum())
