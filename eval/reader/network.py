"""The reader in torch: a cross-encoder whose last layer is worked out only for the numbers and for none."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from numseek.indexer.errors import require

BASE = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Where the processor has bfloat16, it more than halves the time. Elsewhere it is emulated, and far slower.
IS_HALF_FAST = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


class Network(nn.Module):
    """Takes what `SmallReader.inputs` makes, in batches padded with id 0."""

    def __init__(self) -> None:
        super().__init__()
        bert = require("transformers", "models").AutoModel.from_pretrained(BASE, add_pooling_layer=False)
        self.heads: int = bert.config.num_attention_heads
        self.layers, embeddings = bert.encoder.layer, bert.embeddings
        # Frozen, so that the words which no example has stay like the ones that some do.
        self.words = embeddings.word_embeddings.requires_grad_(False)
        self.positions, self.norm = embeddings.position_embeddings, embeddings.LayerNorm
        self.roles = nn.Embedding(4, bert.config.hidden_size)
        self.roles.weight.data = embeddings.token_type_embeddings.weight.data.repeat(2, 1)
        self.head = nn.Linear(bert.config.hidden_size, 1)

    def forward(self, ids: Tensor, roles: Tensor, pools: Tensor) -> Tensor:
        """The logits of none, and then of each number."""
        states = self.norm(self.words(ids) + self.roles(roles) + self.positions(torch.ones_like(ids).cumsum(1) - 1))
        # A search reads one window at a time, so the exported model needs no mask.
        seen = None if torch.onnx.is_in_onnx_export() else (ids > 0)[:, None, None]
        for layer in self.layers:
            wanted = pools @ states if layer is self.layers[-1] else states
            own = layer.attention.self
            parts = own.query(wanted), own.key(states), own.value(states)
            queries, keys, values = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts)
            mixed = scaled_dot_product_attention(queries, keys, values, seen).transpose(1, 2).flatten(2)
            attended = layer.attention.output(mixed, wanted)
            states = layer.output(layer.intermediate(attended), attended)
        logits: Tensor = self.head(states)[..., 0]
        return logits


def export(network: Network, path: Path) -> None:
    """Write the model as ONNX, with weights of eight bits."""
    quantization = require("onnxruntime.quantization", "research")
    require("onnx", "research")
    sample = torch.ones(1, 8, dtype=torch.int64), torch.ones(1, 8, dtype=torch.int64), torch.ones(1, 3, 8)
    axes = {"ids": {1: "tokens"}, "roles": {1: "tokens"}, "pools": {1: "numbers", 2: "tokens"}}
    whole = path.with_suffix(".float")
    torch.onnx.export(network.eval(), sample, whole, input_names=list(axes), dynamic_axes=axes, dynamo=False)
    # Without the reduced range, sums overflow on processors that lack VNNI.
    quantization.quantize_dynamic(whole, path, per_channel=True, reduce_range=True)
    whole.unlink()


def write_tokenizer(path: Path) -> None:
    """Write the base model's tokenizer, set neither to pad nor to truncate."""
    tokenizer = require("transformers", "models").AutoTokenizer.from_pretrained(BASE).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.save(str(path), pretty=False)
