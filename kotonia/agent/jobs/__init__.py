"""What each job does, from a request to the pieces of its answer."""

from collections.abc import Callable, Iterable

from kotonia.agent.context import Result
from kotonia.agent.intents import Request
from kotonia.agent.jobs import acting, adding, asking, reporting, web, writing

FROM_CARDS = ("bills", "total", "agenda", "brief", "todo", "waiting", "unanswered", "due", "list", "count")

JOBS: dict[str, Callable[[Request], Iterable[Result]]] = {
    "question": asking.question,
    "summary": asking.summary,
    "translate": asking.translate,
    "genuine": asking.genuine,
    "show": reporting.show,
    "why": asking.why,
    "other": asking.errand,
    "bills": reporting.bills,
    "total": adding.add_up,
    "agenda": reporting.agenda,
    "brief": reporting.brief,
    "todo": reporting.todo,
    "waiting": reporting.waiting,
    "rules": reporting.rules,
    "search": reporting.search,
    **dict.fromkeys(("list", "count"), reporting.filtered),
    **dict.fromkeys(("missed", "mail", "unanswered", "due", "memory"), reporting.listed),
    **dict.fromkeys(("say", "hello", "impossible"), reporting.said),
    **dict.fromkeys(("done", "reopen", "snooze", "noise", "important"), acting.on_item),
    **dict.fromkeys(("pause", "resume"), acting.pause),
    "cancel": acting.cancel,
    "check": acting.check,
    "remind": writing.remind,
    "remember": writing.remember,
    **dict.fromkeys(("rule", "ignore"), writing.rule),
    "draft": writing.draft,
    "revise": writing.revise,
    "page": web.page,
    **dict.fromkeys(("web", "research", "fetch", "verify"), web.asked_for),
}
