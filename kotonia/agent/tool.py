"""A tool is one function. Its line in the planner's prompt, its command, its help and its MCP entry all come from that.

There is no shell and no file tool, so no call can reach a secret.
"""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, create_model

from kotonia.agent.context import Change, Result
from kotonia.trust import QuietToken, Untrusted, inert

MAX_ARGUMENT = 4000  # characters

Effect = Literal["read", "act", "write", "network"]
Function = Callable[..., Iterable[Result | Change]]
# The owner typed the whole call; their words plainly tell it; or it is the model's guess at what they want.
Warrant = Literal["typed", "told", "guessed"]


def _visible(text: str) -> str:
    """Cleaned before anyone is asked, so that what the owner sees is all that the call holds."""
    text = inert(QuietToken().remove(Untrusted(inert(Untrusted(text)))))
    if not 0 < len(text) <= MAX_ARGUMENT:
        raise ValueError(f"must have 1 to {MAX_ARGUMENT} characters")
    return text


Text = Annotated[str, AfterValidator(_visible)]
Line = Annotated[Text, AfterValidator(lambda text: " ".join(text.split()))]


@dataclass(frozen=True, eq=False)
class Tool:
    function: Function
    effect: Effect
    command: str  # with the usage, whose words stand for the function's first parameters
    sentences: Sequence[str]  # which need no model
    examples: Mapping[str, str]  # requests, and their arguments. Without any, the planner does not know the tool.
    served: bool  # over MCP
    only_asked: bool  # the planner takes it for a question alone: as a report, the same words are an action

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def changes(self) -> bool:
        return self.effect in ("act", "write")

    @property
    def meaning(self) -> str:
        """The docstring's first line, as a phrase."""
        first = (inspect.getdoc(self.function) or "").splitlines()[0].rstrip(".")
        return first[0].lower() + first[1:]

    @cached_property
    def schema(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def call(self, arguments: Mapping[str, object], words: str, warrant: Warrant) -> "Call":
        """Raises a ValidationError for arguments that the function does not take."""
        given = self.schema.model_validate({name: value for name, value in arguments.items() if value != ""})
        return Call(self, given.model_dump(exclude_unset=True), words, warrant)


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Mapping[str, Any]
    words: str  # of the owner's, which it stands for
    warrant: Warrant

    @property
    def canonical(self) -> Untrusted:
        """What an approval covers, and what the owner is shown: the tool and every argument."""
        return Untrusted(json.dumps({"tool": self.tool.name, **self.arguments}, ensure_ascii=False))


TOOLS: dict[str, Tool] = {}


def tool(
    effect: Effect,
    command: str = "",
    *,
    sentences: Sequence[str] = (),
    examples: Mapping[str, str] | None = None,
    served: bool = False,
    only_asked: bool = False,
) -> Callable[[Function], Function]:
    """A tool that acts or writes changes nothing itself. It yields a `Change`, which the policy decides on."""

    def register(function: Function) -> Function:
        TOOLS[function.__name__] = Tool(function, effect, command, sentences, examples or {}, served, only_asked)
        return function

    return register
