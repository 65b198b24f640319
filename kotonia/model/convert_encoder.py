"""An XLM-RoBERTa checkpoint as a GGUF of F16 weights. It is small, so it is not quantized."""

import base64
from contextlib import closing
from pathlib import Path

import gguf
import numpy as np

from kotonia.model.convert import entries, load, read_json


def convert(checkpoint: Path, target: Path) -> None:
    config, tokenizer = read_json(checkpoint / "config.json"), read_json(checkpoint / "tokenizer.json")
    unused = config["pad_token_id"] + 1  # RoBERTa counts positions from there, and llama.cpp from 0
    with closing(gguf.GGUFWriter(target, "bert")) as writer:
        writer.add_context_length(config["max_position_embeddings"] - unused)
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        writer.add_layer_norm_eps(config["layer_norm_eps"])
        writer.add_causal_attention(False)
        writer.add_pooling_type(gguf.PoolingType.CLS)
        writer.add_token_type_count(config["type_vocab_size"])

        pieces, scores = zip(*tokenizer["model"]["vocab"], strict=True)
        kinds = {added["id"]: gguf.TokenType.CONTROL for added in tokenizer["added_tokens"]}
        kinds[tokenizer["model"]["unk_id"]] = gguf.TokenType.UNKNOWN
        steps = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])
        writer.add_tokenizer_model("t5")
        writer.add_token_list(pieces)
        writer.add_token_scores([float(score) for score in scores])
        writer.add_token_types([kinds.get(number, gguf.TokenType.NORMAL) for number in range(len(pieces))])
        writer.add_precompiled_charsmap(base64.b64decode(steps[0]["precompiled_charsmap"]))
        writer.add_add_space_prefix(True)
        writer.add_remove_extra_whitespaces(True)
        writer.add_unk_token_id(tokenizer["model"]["unk_id"])
        writer.add_bos_token_id(config["bos_token_id"])
        writer.add_eos_token_id(config["eos_token_id"])

        for tensor in entries(checkpoint, gguf.MODEL_ARCH.BERT, config["num_hidden_layers"], unwanted="pooler."):
            values = load(tensor)
            if tensor.name.startswith(("position_embd", "token_types")):
                values = (values[unused:] if tensor.name.startswith("position") else values).astype(np.float32)
            writer.add_tensor(tensor.name, values)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
