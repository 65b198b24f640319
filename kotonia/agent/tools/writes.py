"""Tools that change something of the owner's, each with the preview that the owner is asked about."""

import difflib
from datetime import datetime

from kotonia.agent import calls
from kotonia.agent.context import Context, Result
from kotonia.agent.tools import drafts
from kotonia.checklist import parse_checklist
from kotonia.errors import ConfigError
from kotonia.home import memory
from kotonia.home.files import read_text, rewrite
from kotonia.home.items import with_item
from kotonia.store import mail as mail_store
from kotonia.text.dates import parse_when
from kotonia.trust import Untrusted


def preview(ctx: Context, call: calls.Write) -> Untrusted:
    """Raises a ConfigError for a call that could not be carried out, before the owner is asked."""
    match call:
        case calls.Remember(text=text):
            return Untrusted(f"{ctx.say('add_memory')}:\n+ {text}")
        case calls.AddReminder(text=text, when=when):
            return Untrusted(f"{ctx.say('reminder')}, {_moment(ctx, when):%a %Y-%m-%d %H:%M}: {text}")
        case calls.EditChecklist(item=item):
            old = read_text(ctx.home.checklist)
            new, name = with_item(old, item), ctx.home.checklist.name
            diff = difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, n=1, lineterm="")
            flags = parse_checklist(with_item("", item)).flags
            problems = [f"! {flag.reason.to(ctx.config.language)}" for flag in flags if not flag.unread]
            return Untrusted("\n".join([*diff, *problems]))
        case calls.SaveDraft(id=mail_id, text=text):
            draft = drafts.reply(ctx, mail_store.get(ctx.db, mail_id), text)
            title = ctx.say("draft_of", mail_id)
            return Untrusted(f"{title}\nTo: {draft['To'] or ''}\nSubject: {draft['Subject']}\n\n{text}")


def run(ctx: Context, call: calls.Write) -> Result:
    match call:
        case calls.Remember(text=text):
            memory.remember(ctx.home, text)
            done = ctx.say("remembered")
        case calls.AddReminder(text=text, when=when):
            moment = _moment(ctx, when)
            number = ctx.actions.remind(text, moment).id
            at = f"{moment:%a %Y-%m-%d %H:%M}"
            done = ctx.say("reminder_set", number, at)
        case calls.EditChecklist(item=item):
            rewrite(ctx.home.checklist, with_item(read_text(ctx.home.checklist), item))
            done = ctx.say("rule_added")
        case calls.SaveDraft(id=mail_id, text=text):
            path = drafts.save(ctx, mail_store.get(ctx.db, mail_id), text)
            done = ctx.say("draft_saved", path)
            return Result(Untrusted(done), (str(mail_id),), links=(str(path),))
    return Result(Untrusted(done))


def _moment(ctx: Context, when: str) -> datetime:
    if moment := parse_when(when, ctx.now):
        return moment
    raise ConfigError('that is no time in the future; say for example "on Friday" or "tomorrow at 15:00"')
