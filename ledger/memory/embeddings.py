"""The local embedding model: all-MiniLM-L6-v2, as ONNX. It needs the `embeddings` extra."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cache

import numpy
import onnxruntime
import tokenizers
from huggingface_hub import hf_hub_download

MODEL = "Xenova/all-MiniLM-L6-v2"

_TRAINED_TOKENS = 256
_BATCH = 16
_loading = threading.Lock()


def embed(texts: Sequence[str]) -> list[list[float]]:
    """384 numbers for each text: the mean of its first 256 tokens' vectors."""
    with _loading:
        tokenizer, model = _load()
    vectors: dict[str, list[float]] = {}
    # Texts of like length together, since a batch is padded to its longest.
    by_length = sorted(set(texts), key=len)
    for start in range(0, len(by_length), _BATCH):
        batch = by_length[start : start + _BATCH]
        encoded = tokenizer.encode_batch(batch)
        ids = numpy.array([each.ids for each in encoded], numpy.int64)
        mask = numpy.array([each.attention_mask for each in encoded], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        (hidden,) = model.run(["last_hidden_state"], inputs)
        means = (hidden * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
        vectors.update(zip(batch, means.tolist(), strict=True))
    return [vectors[text] for text in texts]


@cache
def _load() -> tuple[tokenizers.CompiledTokenizer, onnxruntime.InferenceSession]:
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.truncation = tokenizers.Truncation(_TRAINED_TOKENS)
    tokenizer.padding = tokenizers.Padding()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # It runs inside the host's process, whose other cores are not ours to take.
    options.intra_op_num_threads = 1
    weights = hf_hub_download(MODEL, "onnx/model.onnx")
    return tokenizer.compile(), onnxruntime.InferenceSession(weights, options)
