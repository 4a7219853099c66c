"""The open encoder that the models start from."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384


def weights() -> dict[str, Tensor]:
    return load_file(hf_hub_download(NAME, "model.safetensors"))


def tokenizer_file() -> str:
    return str(hf_hub_download(NAME, "tokenizer.json"))
