"""Tools that change an item, or Kotonia's own state. Each can be undone."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial

from kotonia.agenda.actions import NO_SUCH_ID, chosen
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.agent import occasions, target
from kotonia.agent.context import Change, Context, Result
from kotonia.agent.target import Target
from kotonia.agent.tool import Line, tool
from kotonia.agent.tools.paying import figures, paid_part
from kotonia.errors import ConfigError
from kotonia.notify.clock import local
from kotonia.store import items, mail, search
from kotonia.store.items import Item
from kotonia.text.amounts import find_amounts
from kotonia.text.dates.names import FLAGS, LENGTH
from kotonia.text.words import key_stems
from kotonia.trust import Untrusted, line

_IDS = re.compile(r"all|[\d ,-]+")  # e.g. 3-7, 9


@tool(
    "act",
    "/done ID…",
    sentences=["done {id}", "mark {about} as done", "I paid {about}"],
    examples={
        "paid the broadband this morning, tick it off": 'about="broadband"',
        "the consent slip is handed in": 'about="consent slip"',
        "already got back to Hana, close that": 'about="Hana"',
        "rent and the vet are both paid": 'about="rent"); done(about="vet"',
        "how much is the tax\nok that's sorted now": 'about="it"',
        "paid the vet": 'about="vet"',
        "ok i just paid Leon's invoice": '''about="Leon's invoice"''',
        "電話代は振り込んだよ": 'about="電話代"',
        "アンケートの件は完了にして": 'about="アンケート"',
        "それは対応済み": 'about="it"',
        "car insurance renewed, take it off the list": 'about="car insurance"',
        "just sent the roofer his money": 'about="roofer"',
        "ガス代は払いました": 'about="ガス代"',
        "mark the timesheet thing complete": 'about="timesheet"',
        "expenses submitted": 'about="expenses"',
        "I have paid the tax bill": 'about="tax bill"',
    },
)
def done(ctx: Context, about: Line = "") -> Iterator[Change | Result]:
    """Close what is fully paid or dealt with."""
    if ctx.is_command and _IDS.fullmatch(about.lower()):
        targets = [Target(each) for each in chosen(ctx.items, [about])]
    else:
        targets = [target.item(ctx, about, _open(ctx))]
    paid = [] if ctx.is_command else [each.value for each in find_amounts(ctx.words)]
    for each in targets:
        owed = [item.amount.value for item in items.find(ctx.db, each.number) if item.kind == "owed" and item.amount]
        if paid and owed and max(paid) < min(owed):
            yield from paid_part(ctx, f"#{each.number}")
            continue
        may_be_a_part = owed and not (paid or ctx.is_command) and any(n < min(owed) for n in figures(ctx, about))
        yield _change(
            ctx, Target(each.number, each.is_plain and not may_be_a_part), ctx.say("did_done"), ctx.actions.done
        )


@tool(
    "act",
    "/reopen ID",
    sentences=["reopen {id}", "reopen {about}"],
    examples={
        "oops, the rent is not paid after all": 'about="rent"',
        "undo that": 'about="it"',
        "さっきの完了は取り消して": "",
        "I ticked off the wrong bill, put the water one back": 'about="water"',
        "やっぱり未完了に戻して": "",
    },
)
def reopen(ctx: Context, about: Line = "") -> Iterator[Change]:
    """Open again what was closed."""
    yield _change(ctx, target.item(ctx, about, ctx.items.settled()), ctx.say("did_reopen"), ctx.actions.reopen)


@tool(
    "act",
    "/snooze ID WHEN",
    sentences=["snooze {about} until {when}", "snooze {about} for {when}"],
    examples={
        "push Leons mail about the roof to weds": 'about="Leon roof", when="weds"',
        "the survey can wait till next week": 'about="survey", when="next week"',
        "snooze that 2 days": 'about="it", when="2 days"',
        "保険の件は明日の夕方まで後回しにして": 'about="保険", when="明日の夕方"',
        "not now, bring that back on Monday": 'about="it", when="Monday"',
        "snooze the insurance renewal til the 20th": 'about="insurance renewal", when="the 20th"',
        "hide Leon's mail till tonight": 'about="Leon", when="tonight"',
        "更新の件は来週に回して": 'about="更新", when="来週"',
    },
)
def snooze(ctx: Context, about: Line = "", when: Line = "") -> Iterator[Change]:
    """Put one item off until later."""
    meant, before = target.item(ctx, about, _open(ctx)), occasions.said_before(ctx)
    if before:  # its mail gives the day, so the owner is asked
        meant, its = meant._replace(is_plain=False), map(ctx.items.mail_of, items.find(ctx.db, meant.number))
        stored = next(its, None)
        if not (until := stored and occasions.moment_before(ctx, before, stored, ctx.words[before.end() :])):
            raise ConfigError(ctx.say("no_date", meant.number))
    else:
        until = _moment(ctx, when)
    yield _change(ctx, meant, ctx.say("did_snooze", local(until, ctx.config)), partial(ctx.actions.snooze, until=until))


@tool(
    "act",
    "/noise ID",
    sentences=["that was noise"],
    examples={
        "that alert was pointless": 'about="it"',
        "I didn't need a ping for the gym mail": 'about="gym"',
        "今の通知はいらなかった": "",
        "you shouldn't have bothered me with the webinar mail": 'about="webinar"',
        "that was just an ad": 'about="it"',
    },
)
def noise(ctx: Context, about: Line = "") -> Iterator[Change]:
    """Say that one alert was not wanted."""
    yield _change(ctx, target.mail(ctx, about), ctx.say("did_noise"), partial(ctx.actions.feedback, wanted=False))


@tool(
    "act",
    "/important ID",
    sentences=["that was important"],
    examples={
        "you should have told me about Bea's mail": 'about="Bea"',
        "それは通知してほしかった": "",
        "I nearly missed the visa notice, it deserved an alert": 'about="visa notice"',
        "the mail from the clinic mattered, don't miss those": 'about="clinic"',
        "that one was a big deal": 'about="it"',
    },
)
def important(ctx: Context, about: Line = "") -> Iterator[Change]:
    """Say that one mail should have alerted."""
    yield _change(ctx, target.mail(ctx, about), ctx.say("did_important"), partial(ctx.actions.feedback, wanted=True))


@tool(
    "act",
    "/pause WHEN",
    sentences=["be quiet for {when}", "be quiet until {when}", "pause for {when}", "pause until {when}"],
    examples={
        "hush for the next 2 hrs": 'when="2 hrs"',
        "no notifications till 5pm, I'm in a meeting": 'when="5pm"',
        "明日の朝まで通知を止めて": 'when="明日の朝"',
        "mute everything for the weekend": 'when="the weekend"',
        "no alerts for an hour": 'when="an hour"',
    },
)
def pause(ctx: Context, when: Line = "") -> Iterator[Change]:
    """Hold all but urgent alerts for a while."""
    yield _pausing(ctx, None if when == "off" else _moment(ctx, when))


@tool("act", "/resume", examples={"I'm back, alerts on again": "", "通知を再開して": "", "unmute": ""})
def resume(ctx: Context) -> Iterator[Change]:
    """End the pause."""
    yield _pausing(ctx, None)


@tool(
    "act",
    "/cancel ID",
    sentences=["cancel that reminder", "cancel reminder {id}"],
    examples={
        "drop the reminder about the bins": 'about="bins"',
        "さっきのリマインドはやめて": "",
        "forget it, no need to remind me": "",
        "delete the last reminder": "",
    },
)
def cancel(ctx: Context, about: Line = "") -> Iterator[Change | Result]:
    """Take back a reminder."""
    if not (reminders := [item for item in ctx.items.open if item.snoozed]):
        yield ctx.said("no_reminder")
        return
    shown = [item for item in reminders if item.number in ctx.shown]
    latest = Target(max(item.number for item in shown or reminders), len(shown or reminders) == 1)
    meant = target.item(ctx, about, reminders) if key_stems(about) else latest
    yield _change(ctx, meant, ctx.say("did_cancel"), ctx.actions.cancel_reminder)


@tool(
    "act",
    "/check",
    sentences=["check for new mail", "check mail", "check my mail"],
    examples={
        "refresh the inbox now": "",
        "新着を今すぐ確認して": "",
        "go and see if anything has arrived just now": "",
        "go fetch new mail now": "",
    },
)
def sync(ctx: Context) -> Iterator[Change]:
    """Fetch new mail now."""
    if not (run := ctx.check):
        raise ConfigError("Mail cannot be checked from here. Run `kotonia tick`.")

    def make() -> Result:
        before = {(item.id, item.mail_id) for item in ctx.items.alerted}
        report = run()
        lines = Lines(Items(ctx.db, ctx.config, ctx.now), ctx.language)
        new = [lines.explained(item) for item in lines.items.alerted if (item.id, item.mail_id) not in before]
        return Result.of(lines, [ctx.say("checked", report.new, report.alerts), *report.errors, *new])

    yield Change(ctx.say("check_now"), make)


def _open(ctx: Context) -> Sequence[Item]:
    """With the sums in doubt, which are in no list but the bills."""
    listed = ctx.items.open
    return [*listed, *(each for each in items.not_closed(ctx.db) if each.kind == "owed" and each not in listed)]


def _moment(ctx: Context, when: str) -> datetime:
    """The model may drop the count of "for a week"."""
    length = "".join(each[0] for each in re.finditer(LENGTH, ctx.words, FLAGS) if not ctx.is_command)
    return ctx.moment(when) or ctx.moment(length) or ctx.actions.moment(when or "tomorrow")


def _change(ctx: Context, meant: Target, outcome: str, act: Callable[[int], object]) -> Change:
    """It is echoed with what it was done to."""
    found = items.find(ctx.db, meant.number)
    named = [f"[{item.id}] {line(item.what, 100)}" for item in found if item.siblings or not item.mail_id]
    if not (found or search.load(ctx.db, [meant.number])):
        raise ConfigError(NO_SUCH_ID)
    shown = "\n".join(f"{outcome}: {each}" for each in named or [ctx.lines().mail(mail.get(ctx.db, meant.number))])

    def make() -> Result:
        act(meant.number)
        return Result(Untrusted(shown))

    return Change(shown, make, meant.is_plain, mail_id=next((item.mail_id for item in found), None) or meant.number)


def _pausing(ctx: Context, until: datetime | None) -> Change:
    shown = ctx.say("did_pause", local(until, ctx.config)) if until else ctx.say("did_resume")

    def make() -> Result:
        ctx.actions.pause(until)
        return Result(Untrusted(shown))

    return Change(shown, make)
