"""Turning fetched bytes into stored `Mail`, even if one of them kills the process."""

from dataclasses import replace

from kotonia import progress
from kotonia.store import mail as mail_store
from kotonia.store.db import Db
from kotonia.store.mail import ATTEMPTS
from kotonia.text.mail import Mail


def parse_fetched(db: Db) -> None:
    while waiting := mail_store.next_unparsed(db):
        from kotonia.mail.mime import parse, parse_header  # heavy, and an idle run has nothing to read

        mail_id, raw, arrived = waiting
        attempt = mail_store.count_attempt(db, mail_id)
        problem = (f"reading it crashed {ATTEMPTS} times",)
        if attempt <= ATTEMPTS:
            mail = parse(raw, arrived)
        elif attempt == ATTEMPTS + 1:  # the headers alone still give the sender and the subject
            mail = replace(parse_header(raw, arrived), problems=problem, unreadable=True)
        else:
            mail = Mail(arrived, problems=problem, unreadable=True)
        mail_store.save_parsed(db, mail_id, mail)
        progress.beat()
