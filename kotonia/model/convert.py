"""A SmolLM2 checkpoint as a quantized GGUF, without torch."""

import ctypes
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from numpy.typing import NDArray

import kotonia.model.engine  # noqa: F401  # quiets llama.cpp's log
from kotonia.errors import ModelError

FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def convert(checkpoint: Path, target: Path, quantization: str) -> None:
    config, tokenizer, chat = (json.loads((checkpoint / name).read_bytes()) for name in FILES[:3])
    if config.get("model_type") != "llama" or config.get("vocab_size") != 49152 or "chat_template" not in chat:
        raise ModelError("Only SmolLM2 Instruct checkpoints can be converted. Name a repository of GGUF files.")
    unquantized = target.with_suffix(".f16")
    try:
        writer = gguf.GGUFWriter(unquantized, "llama")
        _describe(writer, config)
        _add_tokenizer(writer, tokenizer, config)
        writer.add_chat_template(chat["chat_template"])
        for name, tensor in _tensors(checkpoint / FILES[3], config):
            writer.add_tensor(name, tensor)
        for step in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file):
            step()
        writer.close()
        settings = llama_cpp.llama_model_quantize_default_params()
        settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
        if llama_cpp.llama_model_quantize(bytes(unquantized), bytes(target), ctypes.byref(settings)):
            raise ModelError(f"Quantizing failed. Check that {target.parent} has 6 GB free.")
    finally:
        unquantized.unlink(missing_ok=True)


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    for add, key in (
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    spelling = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(spelling)
    for added in tokenizer["added_tokens"]:
        if added["special"]:
            kinds[added["id"]] = gguf.TokenType.CONTROL
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([spelling[number] for number in range(len(spelling))])
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(merge) if isinstance(merge, list) else merge for merge in merges])
    writer.add_add_bos_token(False)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def _tensors(path: Path, config: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """A safetensors file is the length of a JSON index, the index, and the data."""
    file = np.memmap(path, mode="r")
    data_start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for source, entry in json.loads(file[8:data_start].tobytes()).items():
        if source == "__metadata__":
            continue
        name = names.get_name(source, try_suffixes=[".weight"])
        if name is None or entry["dtype"] != "BF16":
            raise ModelError(f"Cannot convert the tensor {source}. Name a repository of GGUF files.")
        first, last = (data_start + offset for offset in entry["data_offsets"])
        tensor = gguf.dequantize(np.asarray(file[first:last]), gguf.GGMLQuantizationType.BF16).reshape(entry["shape"])
        if ".attn_q." in name or ".attn_k." in name:
            # Rotary pairs lie half a head apart in the checkpoint, and side by side in llama.cpp.
            rows = np.arange(len(tensor)).reshape(-1, 2, head_size // 2)
            tensor = tensor[rows.transpose(0, 2, 1).ravel()]
        yield name, tensor.astype(np.float16) if tensor.ndim > 1 else tensor
