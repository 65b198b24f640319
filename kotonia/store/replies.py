"""What the mailbox shows of a mail: whether it was answered, has bounced, or was filed away."""

import re

from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.text.mail import Mail

_FORWARD = re.compile(r"\s*(?:fwd?|転送)\s*[:：]", re.IGNORECASE)  # e.g. Fwd:
_REPLY = re.compile(r"(?:\s*(?:re|aw|sv|返信)\s*[:：])+\s*", re.IGNORECASE)  # e.g. Re:
_SKEW = 86400  # seconds between the clocks that dated a mail and its reply
_BOUNCES_WITHIN = 7 * 86400
_MOST = 50  # addresses that are looked up


def replied(db: Db, stored: StoredMail) -> bool:
    """Whether the other side has written back: the owner to incoming mail, a person to the owner's.

    A forward is no reply. Nor is the owner's mail to a third party further down the thread, or a stranger
    could close an item by citing it in a mail that the owner answers.
    """
    message, citing = stored.mail, _citing(db, stored)
    if stored.outgoing:
        others = [each for each in citing + _under_its_subject(db, stored) if each.sender != message.sender]
        return any(_answers(each, message) and not each.automatic for each in others)
    written = [each for each in citing if not (each.response or each.automatic)]
    flagged = stored.answered and (written or not citing)  # a mail client's responder sets the flag too
    return bool(flagged) or any(_answers(each, message) for each in written)


def bounced(db: Db, bounce: Mail) -> Mail | None:
    """The owner's mail that it brings back, by its ID or else by an address in it. Others' bounces are spam."""
    cited = "SELECT * FROM mail WHERE message_id = ? AND outgoing"
    for name in bounce.references[::-1]:
        if row := db.execute(cited, (name.raw,)).fetchone():
            return StoredMail.from_row(row).mail
    recent = "SELECT * FROM mail WHERE arrived > ? AND outgoing AND parsed NOTNULL ORDER BY arrived DESC LIMIT ?"
    rows = db.execute(recent, (bounce.date.timestamp() - _BOUNCES_WITHIN, _MOST))
    text, sent = bounce.text.raw.lower(), [StoredMail.from_row(row).mail for row in rows]
    return next((mail for mail in sent for to in mail.to or () if to != mail.sender and to.raw in text), None)


def is_gone(db: Db, mail_id: int) -> bool | None:
    """Whether it has left every watched folder. None if it is known in none."""
    sql = "SELECT min(gone) FROM places JOIN cursors ON id = cursor_id WHERE mail_id = ? AND watched"
    gone = db.execute(sql, (mail_id,)).fetchone()[0]
    return None if gone is None else bool(gone)


def _answers(reply: Mail, message: Mail) -> bool:
    to_sender = message.sender in reply.recipients or message.reply_to in reply.recipients
    return to_sender or (reply.references[-1:] == (message.message_id,) and not _FORWARD.match(reply.subject.raw))


def _citing(db: Db, stored: StoredMail) -> list[Mail]:
    rows = db.execute(
        "SELECT mail.* FROM mail_references AS cited CROSS JOIN mail ON id = mail_id"
        " WHERE cited.message_id = ? AND outgoing != ? AND arrived >= ?",
        (stored.mail.message_id.raw, stored.outgoing, stored.arrived.timestamp() - _SKEW),
    )
    return [StoredMail.from_row(row).mail for row in rows.fetchall()]


def _under_its_subject(db: Db, sent: StoredMail) -> list[Mail]:
    """Some servers give outgoing mail another ID, which the reply then cites."""
    sql = "SELECT * FROM mail INDEXED BY mail_sender WHERE sender = ? AND arrived >= ? AND instr(subject, ?)"
    subject, found = _REPLY.sub("", sent.mail.subject.raw), []
    for address in sent.mail.recipients[:_MOST]:
        for row in db.execute(sql, (address.raw, sent.arrived.timestamp(), subject)):
            if _REPLY.match(row["subject"]) and _REPLY.sub("", row["subject"]) == subject:
                found.append(StoredMail.from_row(row).mail)
    return found
