"""Plain requests, in English and Japanese, as calls made by code from the owner's own words.

A small model picks tools badly, so it chooses only for what is not recognised here.
"""

import re
from collections.abc import Sequence

from pydantic import ValidationError

from kotonia.agent.context import Context
from kotonia.agent.intents import changes, looks
from kotonia.agent.intents.plan import Plan

__all__ = ["Plan", "bare", "recognise"]

_POLITE = re.compile(
    r"(?i)^(?:(?:hey|hi|ok|okay|also|please|kotonia|(?:can|could|would|will) you"
    r"|i(?:'d like| want) you to)\b[ ,]+)+"
    r"|[ ,]+(?:please|thanks)[.!?]*$"
)


def bare(request: str) -> str:
    return _POLITE.sub("", request.replace("’", "'").strip())


def recognise(ctx: Context, request: str, cited: Sequence[int]) -> Plan | None:
    """`cited` is the mail that the last answer showed, which "that one" refers to."""
    text = bare(request)
    readers = (
        *((changes.reminder, changes.fact, changes.rule, changes.draft, changes.impossible) if ctx.ask else ()),
        *(looks.web, looks.why, looks.one_mail, looks.listing, looks.small_talk),
    )
    try:
        return next(filter(None, (reader(ctx, text, cited) for reader in readers)), None)
    except ValidationError:  # the words left an argument empty
        return None
