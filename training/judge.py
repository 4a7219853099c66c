"""The judge in PyTorch; judge.rs is its twin."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from . import encoder, modelfile
from .encoder import WIDTH
from .export import Document
from .sieve import AUDIENCES

LAYERS, EARLY_LAYERS, HEADS = 4, 2, 12
START, SEPARATOR = 1, 2


@dataclass(frozen=True, slots=True)
class Window:
    """The sentences of `document` from `first` to `last`, with their context."""

    document: Document
    first: int
    last: int

    @property
    def lead(self) -> list[int]:
        return [START, *self.document.prompt, SEPARATOR] if self.document.prompt else [START]

    @property
    def bounds(self) -> tuple[int, int]:
        return int(self.document.windows[self.first, 0]), int(self.document.windows[self.last, 1])

    def __len__(self) -> int:
        start, end = self.bounds
        return len(self.lead) + end - start


class Layer(nn.Module):
    def __init__(self, pretrained: dict[str, Tensor], index: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.attention_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.expand = nn.Linear(WIDTH, 4 * WIDTH)
        self.contract = nn.Linear(4 * WIDTH, WIDTH)
        self.output_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        sources = {
            "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "merge": ["attention.output.dense"],
            "attention_norm": ["attention.output.LayerNorm"],
            "expand": ["intermediate.dense"],
            "contract": ["output.dense"],
            "output_norm": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{name}.{part}": torch.cat([pretrained[f"encoder.layer.{index}.{source}.{part}"] for source in parts])
                for name, parts in sources.items()
                for part in ("weight", "bias")
            }
        )

    def forward(self, states: Tensor, visible: Tensor, wanted: Tensor | None) -> Tensor:
        """With `wanted`, a mask, the result holds only those rows."""
        query, key, value = self.query_key_value(states).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, visible[:, None, None])
        attended = attended.transpose(1, 2).flatten(2)
        if wanted is not None:
            states, attended = states[wanted], attended[wanted]
        states = self.attention_norm(states + self.merge(attended))
        output: Tensor = self.output_norm(states + self.contract(functional.gelu(self.expand(states))))
        return output


class Judge(nn.Module):
    def __init__(self, work: Path) -> None:
        super().__init__()
        self.words, self.positions, self.norm = modelfile.load_embeddings(work)
        pretrained = encoder.weights()
        self.layers = nn.ModuleList(Layer(pretrained, index) for index in range(LAYERS))
        # Freezing the first layer saves time, and keeps the languages aligned.
        self.layers[0].requires_grad_(False)
        self.audiences = nn.Parameter(torch.randn(AUDIENCES + 1, WIDTH) * 0.03)
        self.outputs = nn.Linear(WIDTH, 3)

    def audience_rows(self) -> Tensor:
        """A guarded audience is rare, so it is learned as a change to the unguarded one."""
        plain, guarded = self.audiences[0:AUDIENCES:2], self.audiences[1:AUDIENCES:2]
        return torch.cat([torch.stack([plain, plain + guarded], dim=1).flatten(0, 1), self.audiences[AUDIENCES:]])

    def forward(self, windows: list[Window]) -> Tensor:
        """The attack, injected and early logits of each sentence, one window after another."""
        shape = len(windows), max(map(len, windows))
        tokens, audiences, sentences = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.full(shape, -1)
        count = 0
        for row, window in enumerate(windows):
            document, lead, (start, end) = window.document, window.lead, window.bounds
            tokens[row, : len(window)] = [*lead, *document.tokens[start:end]]
            audiences[row] = document.audience
            audiences[row, 1 : len(lead)] = AUDIENCES
            for first, last in document.spans[window.first : window.last + 1] - start + len(lead):
                sentences[row, first:last] = count
                count += 1
        ids, owners = torch.from_numpy(tokens), torch.from_numpy(sentences)
        visible, scored = ids > 0, owners >= 0
        gains, biases = self.norm.chunk(2)
        states = functional.layer_norm(self.words[ids] + self.positions[: shape[1]], [WIDTH], gains, biases, 1e-12)
        if self.training:
            states = functional.dropout(states, 0.1)
        for depth, layer in enumerate(self.layers, 1):
            states = layer(states, visible, scored if depth == LAYERS else None)
            if depth == 1:
                states = states + functional.embedding(torch.from_numpy(audiences), self.audience_rows())
            elif depth == EARLY_LAYERS:
                early = self.outputs(states[scored])[:, 2:]
        logits = torch.cat([self.outputs(states)[:, :2], early], dim=1)
        return torch.zeros(count, 3).index_add(0, owners[scored], logits) / owners[scored].bincount()[:, None]

    def save(self, work: Path) -> None:
        tensors = {
            "audiences": self.audience_rows(),
            "outputs": torch.cat([self.outputs.weight, self.outputs.bias[:, None]], 1),
        }
        for name, module in self.layers.named_modules():
            if isinstance(module, nn.Linear):
                tensors |= modelfile.linear(name, module)
            elif isinstance(module, nn.LayerNorm):
                tensors[name] = torch.cat([module.weight, module.bias])
        modelfile.save(work, "judge", tensors)
