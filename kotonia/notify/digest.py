"""A daily list of the mail that nearly alerted, so that a wrong silence is found."""

from datetime import datetime
from itertools import islice

from kotonia.home.config import Config
from kotonia.notify.clock import next_at
from kotonia.notify.wording import counted, say
from kotonia.store import alerts, mail, outbox, verdicts
from kotonia.store.db import Db, get_state, set_state, transaction
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted, line

LISTED = 10


def queue(db: Db, config: Config, now: datetime) -> None:
    """Queue a digest at the first run after its time of day, if any mail stayed quiet since the last."""
    upcoming = next_at(config.notify.digest_at, config, now).timestamp()
    with transaction(db):
        due = get_state(db, "digest due")
        if due != upcoming:
            set_state(db, "digest due", upcoming)
        if due is None or now.timestamp() < due:
            return
        if config.notify.digest and (quiet := outbox.undigested(db)):
            title = counted(len(quiet), "quiet_mail").to(config.language)
            key = f"digest:{now.timestamp()}"
            alerts.add(db, "digest", key, Untrusted(title), Untrusted(_text(db, quiet, config.language)), now=now)
        outbox.clear_undigested(db)


def _text(db: Db, quiet: list[int], language: str) -> str:
    judged = (mail_id for mail_id in quiet if (v := verdicts.get(db, mail_id)) and v.is_near_miss)
    nearest = [mail.get(db, mail_id) for mail_id in islice(judged, LISTED)]
    if not nearest:
        return say("none_near").to(language)
    lines = [f"{m.id}  {_named(m.mail)}" for m in nearest]
    if rest := len(quiet) - len(nearest):
        lines.append(say("rest_of_digest", rest).to(language))
    return "\n".join([say("nearest").to(language), *lines])


def _named(message: Mail) -> str:
    from kotonia.text.codes import codes_of, masked  # an idle run has no use for its patterns

    return f"{line(message.sender, 80)}: {line(Untrusted(masked(message.subject.raw, codes_of(message))), 70)}"
