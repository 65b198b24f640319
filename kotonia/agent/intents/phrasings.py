"""The documented sentences of jobs.toml, which need no model."""

import re
import tomllib
from functools import cache
from pathlib import Path

from kotonia.agent.context import Context
from kotonia.agent.intents import reminders
from kotonia.store import search
from kotonia.text.dates import parse_when
from kotonia.text.dates.periods import is_period

TABLE = tomllib.loads(Path(__file__).with_name("jobs.toml").read_text(encoding="utf-8"))
# What a task may do. Anything else waits for the owner's own word.
UNATTENDED = frozenset(
    {"question", "summary", "bills", "total", "agenda", "brief", "unanswered", "waiting"}
    | {"list", "search", "count", "why", "show", "web", "research", "other"}
)

# e.g. hey, can you …
_POLITE = re.compile(
    rf"^(?:(?:{'|'.join(TABLE['openings'])})\b[ ,]+)+|[ ,]+(?:{'|'.join(TABLE['endings'])})[.!?]*$", re.IGNORECASE
)
_OWN = re.compile(r"\bmy\b|\b(?:e?mails?|inbox|messages)\b|メール|私の", re.IGNORECASE)  # never sent to the web unasked


def bare(request: str) -> str:
    return _POLITE.sub("", request.replace("’", "'").strip())


def read(ctx: Context, text: str) -> tuple[str, dict[str, str]] | None:
    """The job, and the words in the sentence's blanks."""
    for job, entry in TABLE["jobs"].items():
        for form in entry.get("phrasings", ()) if job in UNATTENDED or not ctx.unattended else ():
            if (match := _pattern(form).fullmatch(text)) and (
                parts := _parts(ctx, text, match.groupdict())
            ) is not None:
                return job, parts
    return None


def _parts(ctx: Context, text: str, blanks: dict[str, str]) -> dict[str, str] | None:
    """None if a blank holds what its name does not allow."""
    if "period" in blanks:
        return {"when": blanks["period"]} if is_period(blanks["period"], ctx.now.date()) else None
    if "timed" in blanks:
        return reminders.split(blanks["timed"], ctx.now)
    if "public" in blanks:
        return None if _OWN.search(text) or (not ctx.unattended and search.find(ctx.db, blanks["public"], 1)) else {}
    if "when" in blanks and not parse_when(blanks["when"], ctx.now):
        return None
    return {"about": blanks["id"]} if "id" in blanks else blanks


@cache
def _pattern(form: str) -> re.Pattern[str]:
    def blank(match: re.Match[str]) -> str:
        return r"#?(?P<id>\d{1,12})" if match[1] == "id" else f"(?P<{match[1]}>.+?)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", blank, re.escape(form)) + r"(?:ください)?[.!?。！？]*", re.I | re.S)
