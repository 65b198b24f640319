"""A GGUF's chat template, rendered so that the template's text and the messages' text stay apart."""

import re
from collections.abc import Sequence
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kotonia.errors import ModelError
from kotonia.model.protocol import Message

_SLOT = re.compile("\ue000(\\d+)\ue001")
_GENERATION = re.compile(r"({%-?\s*)(end)?generation(?=\s*-?%})")  # a block that only matters in training
_TO_THE_ANSWER = {  # how a template that ignores enable_thinking ends, and what skips the thinking
    "<think>": "</think>\n\n",
    "<|start|>assistant": "<|channel|>final<|message|>",  # gpt-oss
}


class ChatTemplate:
    def __init__(self, source: str, bos: str, eos: str) -> None:
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        names = {"bos_token": bos, "eos_token": eos, "raise_exception": _refuse}
        # The real date would void the cached prefix and move the scores each day, and a fixed one would mislead.
        names |= {"strftime_now": lambda _format: "unknown"}
        source = _GENERATION.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), source)
        try:
            self._template = jinja.from_string(source, names)
        except TemplateError as error:
            raise ModelError(f"its chat template is broken: {error}") from error

    def pieces(self, messages: Sequence[Message]) -> list[tuple[str, bool]]:
        """The prompt as (text, is the template's own). Only the template's own text may hold control tokens."""
        turns, started = list(messages), ""
        if turns[-1].role == "assistant":
            started = turns.pop().content
        try:
            parts = self._render(turns)
        except TemplateError as error:
            if turns[0].role != "system" or len(turns) < 2:
                raise ModelError(f"The model's chat template refused a conversation: {error}") from error
            # Some templates have no system role.
            return self.pieces([Message("user", f"{turns[0].content}\n\n{turns[1].content}"), *messages[2:]])
        parts[-1] += next((skip for end, skip in _TO_THE_ANSWER.items() if parts[-1].rstrip().endswith(end)), "")
        pieces = [(turns[int(part)].content, False) if i % 2 else (part, True) for i, part in enumerate(parts)]
        return [*pieces, (started, False)]

    def _render(self, turns: list[Message]) -> list[str]:
        slots = [{"role": turn.role, "content": f"\ue000{i}\ue001"} for i, turn in enumerate(turns)]
        parts = _SLOT.split(self._template.render(messages=slots, add_generation_prompt=True, enable_thinking=False))
        if len(set(parts[1::2])) < len(turns):
            _refuse("it drops a message")
        return parts


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
