"""The open encoders that the models start from. All of them share XLM-R's word pieces."""

from dataclasses import dataclass

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

POSITIONS = 176
# Our name for each part of a layer, and the parts of a BERT layer that it joins.
_PARTS = {
    "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "merge": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


@dataclass(frozen=True)
class Encoder:
    name: str
    repository: str
    layers: int
    heads: int
    first_position: int

    def tokenizer_file(self) -> str:
        return str(hf_hub_download(self.repository, "tokenizer.json"))

    def weights(self, pieces: list[dict[int, float]]) -> dict[str, Tensor]:
        """The first layers under `Judge`'s names. Each of our tokens is a weighted mean of `pieces`."""
        source = load_file(hf_hub_download(self.repository, "model.safetensors"))
        table = source["embeddings.word_embeddings.weight"]
        shares = (torch.tensor(list(members.values())) ** 2 for members in pieces)
        words = [share / share.sum() @ table[list(members)] for share, members in zip(shares, pieces, strict=True)]
        positions = source["embeddings.position_embeddings.weight"][self.first_position :][:POSITIONS]
        weights = {
            "words": torch.stack(words),
            "positions": positions + source["embeddings.token_type_embeddings.weight"][0],
        }
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
            for layer in range(self.layers):
                for name, parts in _PARTS.items():
                    joined = [source[f"encoder.layer.{layer}.{part}.{kind}"] for part in parts]
                    weights[f"layers.{layer}.{name}.{kind}"] = torch.cat(joined)
        return weights


STUDENT = Encoder("student", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 4, 12, 0)
TEACHER = Encoder("teacher", "intfloat/multilingual-e5-large", 20, 16, 2)
