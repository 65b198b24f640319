"""llama.cpp's C interface: load weights, tokenize, evaluate with a reused KV cache, sample."""

import ctypes
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llama_cpp as c
import numpy as np
from numpy.typing import NDArray

from kotonia import progress
from kotonia.errors import ModelError

_messages: deque[str] = deque(maxlen=5000)  # llama.cpp's own log; only it says why a load failed


def _record(_level: int, text: bytes, _data: ctypes.c_void_p) -> None:
    _messages.append(text.decode(errors="replace"))


def _loading(_fraction: float, _data: ctypes.c_void_p) -> bool:
    progress.beat()
    return True


_on_log, _on_progress = c.llama_log_callback(_record), c.llama_progress_callback(_loading)
c.llama_log_set(_on_log, ctypes.c_void_p(0))
c.llama_backend_init()

BATCH = 512


class Engine:
    def __init__(self, path: Path, *, context: int, gpu_layers: int, threads: int) -> None:
        _messages.clear()
        weights = c.llama_model_default_params()
        weights.n_gpu_layers = 999 if gpu_layers < 0 else gpu_layers
        weights.progress_callback = _on_progress
        self._model: Any = c.llama_model_load_from_file(bytes(path), weights)
        if not self._model:
            raise ModelError(_last_error())
        self.context = min(context, c.llama_model_n_ctx_train(self._model))
        settings = c.llama_context_default_params()
        settings.n_ctx, settings.n_batch, settings.n_ubatch = self.context, BATCH, BATCH
        settings.n_threads = settings.n_threads_batch = threads
        settings.swa_full = True  # lets a sliding-window model roll back
        settings.offload_kqv = settings.op_offload = gpu_layers != 0
        self._context: Any = c.llama_init_from_model(self._model, settings)
        if not self._context:
            c.llama_model_free(self._model)
            raise ModelError(_last_error())
        offloaded = re.search(r"offloaded (\d+)/(\d+) layers", "".join(_messages))
        self.gpu_layers = int(offloaded[1]) if offloaded else 0
        self.layers = int(offloaded[2]) if offloaded else c.llama_model_n_layer(self._model)
        self._vocab: Any = c.llama_model_get_vocab(self._model)
        self._memory: Any = c.llama_get_memory(self._context)
        self.evaluated = 0
        self._cached: list[int] = []  # the tokens in the KV cache
        self._saved: deque[tuple[list[int], bytes]] = deque(maxlen=3)

    def chat_template(self) -> str | None:
        template = c.llama_model_chat_template(self._model, None)
        return template.decode() if template else None

    def marks(self) -> tuple[str, str]:
        """The text of the beginning and end tokens, which templates refer to."""
        ends = c.llama_vocab_bos(self._vocab), c.llama_vocab_eos(self._vocab)
        first, last = (c.llama_vocab_get_text(self._vocab, token).decode() if token >= 0 else "" for token in ends)
        return first, last

    def start(self) -> list[int]:
        """What every prompt of this model must begin with."""
        return [c.llama_vocab_bos(self._vocab)] if c.llama_vocab_get_add_bos(self._vocab) else []

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        room = (c.llama_token * (len(data) + 8))()
        return list(room[: c.llama_tokenize(self._vocab, data, len(data), room, len(room), False, special)])

    def evaluate(self, tokens: list[int]) -> NDArray[np.float32]:
        """The logits after `tokens`. What they share with the cache is not evaluated again."""
        if len(tokens) >= self.context:
            raise ModelError(
                f"A prompt of {len(tokens)} tokens does not fit the context of {self.context}. "
                "Raise model.context in config.toml."
            )
        pairs = zip(self._cached, tokens[:-1], strict=False)
        shared = next((i for i, (old, new) in enumerate(pairs) if old != new), None)
        self._roll_back(min(len(self._cached), len(tokens) - 1) if shared is None else shared)
        self._decode(tokens[len(self._cached) :])
        logits = c.llama_get_logits_ith(self._context, -1)
        return np.ctypeslib.as_array(logits, shape=(c.llama_vocab_n_tokens(self._vocab),))

    def holds(self, tokens: list[int]) -> bool:
        return self._cached[: len(tokens)] == tokens

    def snapshot(self) -> bytes:
        """The KV cache as it is now."""
        state = (ctypes.c_uint8 * c.llama_state_seq_get_size(self._context, 0))()
        c.llama_state_seq_get_data(self._context, state, len(state), 0)
        return bytes(state)

    def restore(self, tokens: list[int], state: bytes) -> None:
        """Go back to a snapshot of `tokens`. A damaged one would abort the process."""
        self._forget()
        array = (ctypes.c_uint8 * len(state)).from_buffer_copy(state)
        if c.llama_state_seq_set_data(self._context, array, len(array), 0):
            self._cached = list(tokens)

    def sample(self, prompt: list[int], limit: int, grammar: str | None, temperature: float) -> Iterator[bytes]:
        chain = c.llama_sampler_chain_init(c.llama_sampler_chain_default_params())
        try:
            if grammar:
                if not (rules := c.llama_sampler_init_grammar(self._vocab, grammar.encode(), b"root")):
                    raise ModelError(f"llama.cpp refused a grammar: {_last_error()}")
                c.llama_sampler_chain_add(chain, rules)
            c.llama_sampler_chain_add(chain, c.llama_sampler_init_top_k(40 if temperature else 1))
            c.llama_sampler_chain_add(chain, c.llama_sampler_init_temp(temperature or 1.0))
            c.llama_sampler_chain_add(chain, c.llama_sampler_init_dist(c.LLAMA_DEFAULT_SEED))
            tokens, piece = list(prompt), ctypes.create_string_buffer(512)
            for _ in range(max(1, min(limit, self.context - len(prompt)))):
                self.evaluate(tokens)
                tokens.append(c.llama_sampler_sample(chain, self._context, -1))
                if c.llama_vocab_is_eog(self._vocab, tokens[-1]):
                    return
                size = c.llama_token_to_piece(self._vocab, tokens[-1], piece, len(piece), 0, False)
                yield piece.raw[: max(size, 0)]
        finally:
            c.llama_sampler_free(chain)

    def close(self) -> None:
        if self._context:
            c.llama_free(self._context)
            c.llama_model_free(self._model)
            self._context = self._model = None

    def _forget(self) -> None:
        c.llama_memory_clear(self._memory, False)
        self._cached = []

    def _roll_back(self, length: int) -> None:
        if length == len(self._cached) or c.llama_memory_seq_rm(self._memory, 0, length, -1):
            del self._cached[length:]
            return
        # A recurrent model cannot forget. Restore a saved state, and save one where prompts part ways.
        wanted = self._cached[:length]
        self._forget()
        if usable := [saved for saved in self._saved if saved[0] == wanted[: len(saved[0])]]:
            best = max(usable, key=lambda saved: len(saved[0]))
            self._saved.remove(best)
            self._saved.append(best)
            self.restore(*best)
        if rest := wanted[len(self._cached) :]:
            self._decode(rest)
            self._saved.append((wanted, self.snapshot()))

    def _decode(self, tokens: list[int]) -> None:
        for start in range(0, len(tokens), BATCH):
            chunk = tokens[start : start + BATCH]
            array = (c.llama_token * len(chunk))(*chunk)
            try:
                if c.llama_decode(self._context, c.llama_batch_get_one(array, len(chunk))):
                    raise ModelError(f"The model failed while running: {_last_error()}")
                self._cached += chunk
            except BaseException:  # Ctrl-C too: the cache may hold more than `_cached` says
                self._forget()
                raise
            self.evaluated += len(chunk)
            progress.beat()


def _last_error() -> str:
    lines = "".join(_messages).splitlines()
    return next((line.strip() for line in lines if re.search("error|invalid|failed", line)), "no reason given")
