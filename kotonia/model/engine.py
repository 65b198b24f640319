"""llama.cpp's C interface: load weights, tokenize, sample."""

import ctypes
import re
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import llama_cpp as c
import numpy as np

from kotonia import progress
from kotonia.errors import ModelError
from kotonia.model.sequences import BATCH, Logits, Sequences, Tokens
from kotonia.text.words import has

_messages: deque[str] = deque(maxlen=5000)  # llama.cpp's own log; only it says why a load failed


def _record(_level: int, text: bytes, _data: ctypes.c_void_p) -> None:
    _messages.append(text.decode(errors="replace"))


def _loading(_fraction: float, _data: ctypes.c_void_p) -> bool:
    progress.beat()
    return True


_on_log, _on_progress = c.llama_log_callback(_record), c.llama_progress_callback(_loading)
c.llama_log_set(_on_log, ctypes.c_void_p(0))
c.llama_backend_init()

SPARE = 2048  # cached tokens beyond one prompt's context, for the prefixes and for the other mails of a batch
_TOP, _AHEAD = 40, 100.0  # sampling draws from so many tokens, which are put this far ahead of the rest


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
        settings.n_ctx, settings.n_batch, settings.n_ubatch = self.context + SPARE, BATCH, BATCH
        rewinds = not (c.llama_model_is_recurrent(self._model) or c.llama_model_is_hybrid(self._model))
        settings.n_seq_max = 48 if rewinds else 8  # a recurrent model's state is large, and each sequence has one
        settings.kv_unified = True  # sequences share the cells of their common start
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
        self._size = c.llama_vocab_n_tokens(self._vocab)
        self.sequences = Sequences(self._context, self._size, rewinds=rewinds, last_error=_last_error)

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

    def piece(self, token: int) -> bytes | None:
        """A token's text, or None if it ends the answer."""
        if c.llama_vocab_is_eog(self._vocab, token):
            return None
        text = ctypes.create_string_buffer(512)
        size = c.llama_token_to_piece(self._vocab, token, text, len(text), 0, False)
        return text.raw[: max(size, 0)]

    def evaluate(self, prompts: Sequence[Tokens]) -> Iterator[tuple[int, Logits]]:
        """See `Sequences.evaluate`."""
        if (longest := max(map(len, prompts), default=0)) >= self.context:
            raise ModelError(
                f"A prompt of {longest} tokens does not fit the context of {self.context}. "
                "Raise model.context in config.toml."
            )
        return self.sequences.evaluate(prompts)

    def lines(self, prompts: Sequence[Tokens], limit: int) -> list[bytes]:
        """The likeliest first line after each prompt. One step extends them all."""
        texts, running = [b""] * len(prompts), {number: list(tokens) for number, tokens in enumerate(prompts)}
        for _ in range(limit):
            numbers = list(running)
            chosen = [(numbers[at], int(logits.argmax())) for at, logits in self.evaluate(list(running.values()))]
            for number, token in chosen:
                piece = self.piece(token)
                texts[number] = (texts[number] + (piece or b"")).lstrip()
                running[number].append(token)
                if piece is None or b"\n" in texts[number] or len(running[number]) >= self.context:
                    del running[number]
        return [text.partition(b"\n")[0] for text in texts]

    def sample(self, prompt: Tokens, limit: int, grammar: str | None, temperature: float) -> Iterator[bytes]:
        rules, tokens, random = None, list(prompt), np.random.default_rng()
        if grammar and not (rules := c.llama_sampler_init_grammar(self._vocab, grammar.encode(), b"root")):
            raise ModelError(f"llama.cpp refused a grammar: {_last_error()}")
        try:
            for _ in range(max(1, min(limit, self.context - len(prompt)))):
                ((_, logits),) = self.evaluate([tokens])
                if temperature:  # the greatest of logits plus Gumbel noise is a sample from their softmax
                    likely = np.argpartition(logits, -_TOP)[-_TOP:]
                    logits[likely] += temperature * random.gumbel(size=_TOP) + _AHEAD
                tokens.append(int(logits.argmax()))
                if rules:
                    # Holding the whole vocabulary against a grammar is slow, and the first choice mostly fits.
                    if np.isinf(_allowed(rules, logits, tokens[-1:])[0]):
                        tokens[-1] = int(_allowed(rules, logits, range(self._size)).argmax())
                    c.llama_sampler_accept(rules, tokens[-1])
                if (piece := self.piece(tokens[-1])) is None:
                    return
                yield piece
        finally:
            if rules:
                c.llama_sampler_free(rules)

    def close(self) -> None:
        if self._context:
            self.sequences.close()
            c.llama_free(self._context)
            c.llama_model_free(self._model)
            self._context = self._model = None


def _allowed(grammar: Any, logits: Logits, tokens: Sequence[int]) -> Logits:
    """The logits of `tokens`, with minus infinity for each that the grammar forbids."""
    data = np.zeros(len(tokens), dtype=[("id", np.int32), ("logit", np.float32), ("p", np.float32)])
    data["id"] = tokens
    data["logit"] = logits[data["id"]]
    array = c.llama_token_data_array(data.ctypes.data_as(c.llama_token_data_p), len(data), -1, False)
    c.llama_sampler_apply(grammar, ctypes.byref(array))
    return data["logit"]


def _last_error() -> str:
    lines = "".join(_messages).splitlines()
    return next((line.strip() for line in lines if has(line, "error", "invalid", "failed")), "no reason given")
