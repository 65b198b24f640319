"""A search as it is typed, with Gmail's operators, and its results by words and by meaning."""

import re
from dataclasses import replace
from datetime import date, datetime, time
from typing import Any, get_args

from kotonia.agenda.items import Items
from kotonia.agenda.meaning import Meaning
from kotonia.errors import ConfigError
from kotonia.store import search
from kotonia.store.cards import Kind
from kotonia.store.items import mail_ids
from kotonia.store.mail import StoredMail
from kotonia.store.search import MAX_QUERY, Query
from kotonia.text.words import pieces

# e.g. is:unread
_OPERATOR = re.compile(r'(?<!\S)(to|account|after|before|kind|is|has|in):(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_EXACT = re.compile(r'"|\b(from|subject):|\bOR\b')  # such a search is by words alone
_FLAGS: dict[str, dict[str, Any]] = {
    "is:unread": {"unread": True},
    "is:read": {"unread": False},
    "is:starred": {"starred": True},
    "has:attachment": {"attachment": True},
    "in:sent": {"outgoing": True},
    "in:inbox": {"outgoing": False},
}
BY_MEANING = 5  # results that may follow those with the very words
CLOSE = 0.05  # how far their cosine may lie below the best


def parse(text: str, items: Items) -> Query:
    text = text[:MAX_QUERY].encode(errors="replace").decode()
    query = Query(_OPERATOR.sub(" ", text).strip())
    for name, quoted, word in _OPERATOR.findall(text):
        query = replace(query, **_fields(name.lower(), quoted or word, items))
    return query


def open_ids(items: Items) -> list[int]:
    return mail_ids(items.db, *(item.id for item in items.open))


def find(items: Items, query: Query, limit: int, meaning: Meaning | None) -> list[StoredMail]:
    found = search.ids(items.db, query, limit)
    if meaning and len(found) < limit and pieces(query.words) and not _EXACT.search(query.words):
        near = meaning.nearest(query.words, BY_MEANING, query)
        found += [each for each, cosine in near.items() if each not in found and cosine > max(near.values()) - CLOSE]
    return search.load(items.db, found[:limit])


def _fields(name: str, value: str, items: Items) -> dict[str, Any]:
    written = f"{name}:{value.lower()}"
    accounts = [account.name for account in items.config.accounts]
    if written in _FLAGS:
        return _FLAGS[written]
    if written == "is:open":
        return {"among": open_ids(items)}
    if written == "is:settled":
        return {"among": mail_ids(items.db, *(item.id for item in items.settled()))}
    if name == "to":
        return {"recipient": value}
    if name == "account":
        if value.casefold() not in map(str.casefold, accounts):
            raise ConfigError(f"account: takes one of: {', '.join(accounts)}.")
        return {"account": value}
    if name == "kind":
        if value.lower() not in get_args(Kind):
            raise ConfigError(f"kind: takes one of: {', '.join(get_args(Kind))}.")
        return {"kind": value.lower()}
    if name in ("after", "before"):
        try:
            day = date(*map(int, value.replace("/", "-").split("-")))
        except (TypeError, ValueError, OverflowError):
            raise ConfigError(f"{name}: takes a day, such as {name}:2027-01-15.") from None
        return {"since" if name == "after" else "until": datetime.combine(day, time(), items.config.zone)}
    raise ConfigError(f"Search knows {', '.join(_FLAGS)}, is:open and is:settled. Put other words in quotes.")
