"""The judge in PyTorch; judge.rs is its twin. Its teacher is the same thing, only larger."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from . import modelfile
from .encoder import Encoder
from .pool import AUDIENCES, PAD, Batch, Pool

# The columns of a sentence's logits. After these comes the attack logit of each layer but the last.
ATTACK, INJECTED, EARLY = 0, 1, 2


class Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width)
        self.output_norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        query, key, value = self.query_key_value(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.merge(attended))
        output: Tensor = self.output_norm(states + self.contract(functional.gelu(self.expand(states))))
        return output


def by_audience(table: Tensor) -> Tensor:
    """A guarded audience is rare, so it is learned as a change to the unguarded one."""
    plain, guarded = table[0:AUDIENCES:2], table[1:AUDIENCES:2]
    return torch.cat([torch.stack([plain, plain + guarded], dim=1).flatten(0, 1), table[AUDIENCES:]])


class Judge(nn.Module):
    def __init__(self, encoder: Encoder, work: Path, embedded: bool) -> None:
        """An `embedded` judge trains with its word embeddings rounded as the model file will hold them."""
        super().__init__()
        weights = {name: tensor.float() for name, tensor in load_file(work / f"{encoder.name}.safetensors").items()}
        self.embedded, self.width = embedded, weights["words"].shape[1]
        # What all words share moves to the positions, which leaves their four bits for what differs.
        shared = weights["words"].mean(0)
        self.words = nn.Parameter(weights.pop("words") - shared, requires_grad=embedded)
        self.positions = nn.Parameter(weights.pop("positions") + shared)
        self.norm = nn.LayerNorm(self.width)
        with torch.device("meta"):
            self.layers = nn.ModuleList(Layer(self.width, encoder.heads) for _ in range(encoder.layers))
        self.load_state_dict(weights, strict=False, assign=True)
        self.audiences = nn.Parameter(torch.randn(AUDIENCES + 1, self.width) * 0.03)
        self.outputs = nn.Linear(self.width, EARLY + (encoder.layers - 1) * embedded)

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The logits of each window's sentences, and every layer's states."""
        words = functional.embedding(batch.tokens, self.words)
        if self.embedded:
            levels, steps = modelfile.four_bits(words.detach())
            words = words + ((levels - 7.5) * steps - words.detach())
        states = self.norm(words + self.positions[: batch.tokens.shape[1]])
        audiences = functional.one_hot(batch.audiences, AUDIENCES + 1).to(states.dtype) @ by_audience(self.audiences)
        states, layers = functional.dropout(states, 0.05, self.training) + audiences, []
        for layer in self.layers:
            states = layer(states, (batch.tokens != PAD)[:, None, None])
            layers.append(states)
        shares = (batch.members / batch.members.sum(2, keepdim=True).clamp_min(1)).to(states.dtype)
        read = [layers[-1], layers[-1], *layers][: self.outputs.out_features]
        pooled = torch.stack([shares @ one for one in read], dim=2).float()
        return (pooled * self.outputs.weight).sum(3) + self.outputs.bias, layers

    @torch.no_grad()
    def score(self, pool: Pool, sentences: Tensor, batch_tokens: int) -> Tensor:
        """The attack logit of each of the pool's sentences; NaN for those not in `sentences`."""
        self.eval()
        logits = torch.full([len(pool.text)], torch.nan, device=sentences.device)
        for runs, width in pool.batches(pool.runs_around(sentences, 0), batch_tokens):
            with half_precision(sentences.device):
                logits[runs[:, 0]] = self(pool.batch(runs, width))[0][:, 0, ATTACK]
        return logits

    def save(self, folder: Path) -> None:
        levels, steps = modelfile.four_bits(self.words.detach())
        low, high = levels.to(torch.uint8).chunk(2, dim=1)
        norm = torch.cat([self.norm.weight, self.norm.bias])
        embeddings = {"levels": low | high << 4, "scales": steps, "positions": self.positions, "norm": norm}
        modelfile.save(folder, "embeddings", embeddings)
        outputs = torch.cat([self.outputs.weight, self.outputs.bias[:, None]], dim=1)
        tensors = {"audiences": by_audience(self.audiences), "outputs": outputs}
        for name, module in self.layers.named_modules():
            if isinstance(module, nn.Linear):
                tensors |= modelfile.linear(name, module)
            elif isinstance(module, nn.LayerNorm):
                tensors[name] = torch.cat([module.weight, module.bias])
        modelfile.save(folder, "judge", tensors)


def half_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")
