"""Reading the owner's requests and answers, and printing the agent's."""

import contextlib
import logging
import sys
from collections.abc import Generator, Iterable, Iterator
from datetime import UTC, datetime

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import InMemoryHistory

from kotonia.agent import commands
from kotonia.agent.chat import Chat
from kotonia.agent.context import Proposal
from kotonia.agent.policy import EXPOSED
from kotonia.cli.console import err, out
from kotonia.errors import KotoniaError
from kotonia.notify.buttons import Consent
from kotonia.store import conversations
from kotonia.store.conversations import Exchange
from kotonia.trust import Untrusted, inert

PROMPT = "you> "

_spinner = err.status("Ctrl-C stops this answer")


def converse(chat: Chat, requests: Iterable[str]) -> None:
    for request in filter(None, map(str.strip, requests)):
        if request.lower() in ("/quit", "/exit", "quit", "exit"):
            return
        if request.lower() == "/new":
            chat.number = None
            out.print("New conversation.")
            continue
        try:
            answer(chat, request, datetime.now(UTC))
        except KeyboardInterrupt:
            out.print("Stopped.")
        except KotoniaError as error:
            if not sys.stdin.isatty():
                raise  # a script must see it in the exit status
            err.print(inert(Untrusted(str(error))), style="red")
        out.print()


def typed(chat: Chat, ending: list[Exchange]) -> Iterator[str]:
    out.print("Ask about your mail. /help has examples; Ctrl-D leaves.", style="dim")
    for exchange in ending:
        out.print(f"{PROMPT}{exchange.question}\n{inert(exchange.answer)}\n", style="dim")
    history = InMemoryHistory(conversations.questions(chat.db, 500))
    session: PromptSession[str] = PromptSession(
        PROMPT,
        history=history,
        completer=WordCompleter(commands.NAMES, sentence=True),
        complete_while_typing=False,
    )
    while True:
        try:
            with chat.idle():
                request = session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        yield request


def piped(chat: Chat) -> Iterator[str]:
    while True:
        with chat.idle():
            request = sys.stdin.buffer.readline()
        if not request:
            return
        yield request.decode(errors="replace")


def answer(chat: Chat, request: str, now: datetime) -> None:
    logging.getLogger("kotonia").setLevel(logging.WARNING)  # progress notes would break into the answer
    with contextlib.closing(chat.say(request, now)) as pieces:
        while (piece := _next(pieces)) is not None:
            out.print(piece)


def ask(proposal: Proposal) -> Consent:
    """Without a terminal the answer is no."""
    _spinner.stop()
    out.print(inert(proposal.shown), style="bold")
    if proposal.exposed:
        out.print(EXPOSED, style="yellow")
    if not sys.stdin.isatty():
        out.print("This needs your approval, and there is no terminal to ask in.")
        return "no"
    _forget_typeahead()
    # Not through Rich, which after a Ctrl-C would print this again, ahead of the next call.
    choices = "[y]es, [a]lways for exactly this, [N]o" if proposal.can_stand else "[y]es, [N]o"
    print(f"Allow? {choices}: ", end="", file=sys.stderr, flush=True)
    word = sys.stdin.readline().strip().lower()
    if word in ("a", "always") and proposal.can_stand:
        consent: Consent = "always"
    else:
        consent = "once" if word in ("y", "yes", "はい") else "no"
    _spinner.start()
    return consent


def _next(pieces: Generator[str, None, None]) -> str | None:
    with _spinner if err.is_terminal else contextlib.nullcontext():
        return next(pieces, None)


def _forget_typeahead() -> None:
    """What was typed before the call was shown is no answer to it."""
    import termios

    termios.tcflush(sys.stdin, termios.TCIFLUSH)
