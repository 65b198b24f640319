"""llama.cpp's C interface: load weights, tokenize, sample."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import llama_cpp as c
import numpy as np

from kotonia import progress
from kotonia.errors import LoadError, ModelError
from kotonia.home.config.model import LEAST_CONTEXT
from kotonia.model.native import last_error, messages
from kotonia.model.placement import SPARE, Needs, Placement
from kotonia.model.sequences import BATCH, Logits, Sequences, Tokens

_TOP, _AHEAD = 40, 100.0  # sampling draws from so many tokens, which are put this far ahead of the rest
_MASK = 4096  # bytes of scratch that each cached token adds, for a batch's attention masks


def _loading(_fraction: float, _data: ctypes.c_void_p) -> bool:
    progress.beat()
    return True


_on_progress = c.llama_progress_callback(_loading)


def needs(path: Path) -> Needs:
    """From a load that allocates nothing, so that llama.cpp works out every architecture's cache itself."""

    def logged(pattern: str) -> int:
        return int(sum(map(float, re.findall(pattern + r" = +([\d.]+) MiB", "".join(messages)))) * 2**20)

    model = _weights(path, n_gpu_layers=0, no_alloc=True, load_mode=c.LLAMA_LOAD_MODE_NONE, use_extra_bufts=False)
    messages.clear()
    c.llama_free(_context(model, Placement(LEAST_CONTEXT, 0), threads=1))
    size, vocabulary = c.llama_model_size(model), c.llama_vocab_n_tokens(c.llama_model_get_vocab(model))
    found = Needs(
        layers=c.llama_model_n_layer(model) + 1,
        trained=c.llama_model_n_ctx_train(model),
        weights=size,
        output=size * vocabulary * c.llama_model_n_embd(model) // c.llama_model_n_params(model),
        states=logged("llama_memory_recurrent: size"),
        per_token=logged("llama_kv_cache: size") // (LEAST_CONTEXT + SPARE) + _MASK,
        scratch=logged("compute buffer size"),
    )
    c.llama_model_free(model)
    return found


def _weights(path: Path, **chosen: object) -> Any:
    messages.clear()
    settings = c.llama_model_default_params()
    settings.progress_callback = _on_progress
    for name, value in chosen.items():
        setattr(settings, name, value)
    if not (model := c.llama_model_load_from_file(bytes(path), settings)):
        raise LoadError(last_error())
    return model


def _context(model: Any, placement: Placement, threads: int) -> Any:
    settings = c.llama_context_default_params()
    settings.n_ctx, settings.n_batch, settings.n_ubatch = placement.context + SPARE, BATCH, BATCH
    settings.n_seq_max = 48 if _rewinds(model) else 12  # a recurrent model's state is large, and each sequence has one
    settings.n_outputs_max = settings.n_seq_max  # else a buffer holds logits for every token of a batch
    settings.kv_unified = True  # sequences share the cells of their common start
    settings.n_threads = settings.n_threads_batch = threads
    settings.swa_full = True  # lets a sliding-window model roll back
    settings.offload_kqv = settings.op_offload = placement.gpu_layers > 0
    if 0 < placement.gpu_layers <= c.llama_model_n_layer(model):
        # Left to choose, llama.cpp drops flash attention for a split model, whose scratch then outgrows its `needs`.
        settings.flash_attn_type = c.LLAMA_FLASH_ATTN_TYPE_ENABLED
    if not (context := c.llama_init_from_model(model, settings)):
        raise LoadError(last_error())
    return context


def _rewinds(model: Any) -> bool:
    return not (c.llama_model_is_recurrent(model) or c.llama_model_is_hybrid(model))


class Engine:
    """Its memory is freed when its process ends."""

    def __init__(self, path: Path, placement: Placement, *, threads: int, plain: bool) -> None:
        self._model = _weights(path, n_gpu_layers=placement.gpu_layers, use_extra_bufts=not plain)
        self.context = placement.context
        self._vocab: Any = c.llama_model_get_vocab(self._model)
        self._size = c.llama_vocab_n_tokens(self._vocab)
        self._closing: list[int] = []
        self.sequences = Sequences(_context(self._model, placement, threads), self._size, rewinds=_rewinds(self._model))

    def end_answers_at(self, closing: str) -> None:
        """llama.cpp does not stop at the token with which gpt-oss closes an answer, though the examples teach it."""
        first = self.tokenize(closing.strip(), special=True)[:1]
        self._closing = [t for t in first if not c.llama_vocab_get_attr(self._vocab, t) & c.LLAMA_TOKEN_ATTR_NORMAL]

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
        if token in self._closing or c.llama_vocab_is_eog(self._vocab, token):
            return None
        text = ctypes.create_string_buffer(512)
        size = c.llama_token_to_piece(self._vocab, token, text, len(text), 0, False)
        return text.raw[: max(size, 0)]

    def require_room(self, prompts: Sequence[Tokens]) -> None:
        if (longest := max(map(len, prompts), default=0)) >= self.context:
            raise ModelError(
                f"A prompt of {longest} tokens does not fit the context of {self.context}. "
                "Raise model.context in config.toml."
            )

    def lines(self, prompts: Sequence[Tokens], limit: int) -> list[bytes]:
        """The likeliest first line after each prompt. One step extends them all."""
        texts, running = [b""] * len(prompts), {number: list(tokens) for number, tokens in enumerate(prompts)}
        for _ in range(limit):
            numbers, evaluated = list(running), self.sequences.evaluate(list(running.values()))
            chosen = [(numbers[at], int(logits.argmax())) for at, logits in evaluated]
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
            raise ModelError(f"llama.cpp refused a grammar: {last_error()}")
        try:
            for _ in range(max(1, min(limit, self.context - len(prompt)))):
                ((_, logits),) = self.sequences.evaluate([tokens])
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


def _allowed(grammar: Any, logits: Logits, tokens: Sequence[int]) -> Logits:
    """The logits of `tokens`, with minus infinity for each that the grammar forbids."""
    data = np.zeros(len(tokens), dtype=[("id", np.int32), ("logit", np.float32), ("p", np.float32)])
    data["id"] = tokens
    data["logit"] = logits[data["id"]]
    array = c.llama_token_data_array(data.ctypes.data_as(c.llama_token_data_p), len(data), -1, False)
    c.llama_sampler_apply(grammar, ctypes.byref(array))
    return data["logit"]
