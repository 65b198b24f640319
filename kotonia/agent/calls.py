"""The allowlist: every call that exists. There is no shell and no file tool, so none can reach a secret."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from kotonia.trust import QuietToken, Untrusted, inert

MAX_ARGUMENT = 4000  # characters

Effect = Literal["read", "write", "network"]


def _visible(text: str) -> str:
    """Cleaned before anyone is asked, so that what the owner sees is all that the call holds."""
    text = inert(QuietToken().remove(Untrusted(inert(Untrusted(text)))))
    if not 0 < len(text) <= MAX_ARGUMENT:  # not max_length: in a schema that makes the grammar too deep
        raise ValueError(f"must have 1 to {MAX_ARGUMENT} characters")
    return text


Text = Annotated[str, AfterValidator(_visible)]
Line = Annotated[Text, AfterValidator(lambda text: " ".join(text.split()))]
Days = Annotated[int, Field(ge=0, le=3650)]


class _Call(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
    effect: ClassVar[Effect] = "read"

    @property
    def canonical(self) -> Untrusted:
        """What an approval covers, and what the owner is shown: the tool and every argument."""
        return Untrusted(json.dumps(self.model_dump(), ensure_ascii=False))


class Answer(_Call):
    """The end of a turn's calls."""

    tool: Literal["answer"] = "answer"


class SearchMail(_Call):
    tool: Literal["search_mail"] = "search_mail"
    query: Line


class ReadMail(_Call):
    tool: Literal["read_mail"] = "read_mail"
    id: int


class Explain(_Call):
    tool: Literal["explain"] = "explain"
    id: int


class ListMail(_Call):
    tool: Literal["list_mail"] = "list_mail"
    days: Days  # whole days before today


class ListAlerts(_Call):
    tool: Literal["list_alerts"] = "list_alerts"
    days: Days


class ListUnanswered(_Call):
    tool: Literal["list_unanswered"] = "list_unanswered"
    days: Days


class ListDeadlines(_Call):
    tool: Literal["list_deadlines"] = "list_deadlines"
    days: Days  # after today


class ReadMemory(_Call):
    tool: Literal["read_memory"] = "read_memory"


class Remember(_Call):
    effect = "write"
    tool: Literal["remember"] = "remember"
    text: Line


class AddReminder(_Call):
    effect = "write"
    tool: Literal["add_reminder"] = "add_reminder"
    text: Line
    when: Line


class EditChecklist(_Call):
    effect = "write"
    tool: Literal["edit_checklist"] = "edit_checklist"
    item: Line


class SaveDraft(_Call):
    effect = "write"
    tool: Literal["save_draft"] = "save_draft"
    id: int
    text: Text


class WebSearch(_Call):
    effect = "network"
    tool: Literal["web_search"] = "web_search"
    query: Line


class Fetch(_Call):
    effect = "network"
    tool: Literal["fetch"] = "fetch"
    url: Line


class Research(_Call):
    effect = "network"
    tool: Literal["research"] = "research"
    question: Line


class VerifyLinks(_Call):
    effect = "network"
    tool: Literal["verify_links"] = "verify_links"
    text: Line


Read = SearchMail | ReadMail | Explain | ListMail | ListAlerts | ListUnanswered | ListDeadlines | ReadMemory
Write = Remember | AddReminder | EditChecklist | SaveDraft
Network = WebSearch | Fetch | Research | VerifyLinks
Call = Answer | Read | Write | Network

_ADAPTER: TypeAdapter[Call] = TypeAdapter(Annotated[Call, Field(discriminator="tool")])


def parse(text: Untrusted) -> Call | None:
    """None for anything that is not a valid call on the allowlist."""
    try:
        return _ADAPTER.validate_json(text.raw)
    except ValidationError:
        return None


def schema(tools: Iterable[type[Call]]) -> dict[str, Any]:
    """For the model's grammar. It only guides: a server may ignore it, so `parse` and the policy decide."""

    def one(tool: type[Call]) -> dict[str, Any]:
        fields = {
            name: {"const": field.default} if name == "tool" else {"type": _JSON[field.annotation]}
            for name, field in tool.model_fields.items()
        }
        return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}

    return {"anyOf": [one(tool) for tool in tools]}


_JSON: dict[object, str] = {str: "string", int: "integer"}
