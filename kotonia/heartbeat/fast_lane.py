"""What never waits for the model: fetching, the verdicts that code gives alone, and pushes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from kotonia import progress
from kotonia.home.config import Config
from kotonia.mail.intake import Intake
from kotonia.model import LazyModel
from kotonia.notify import outbox
from kotonia.store import mail as mail_store
from kotonia.store import verdicts
from kotonia.store.db import Db, transaction
from kotonia.triage.judge import Judge


@dataclass
class FastLane:
    db: Db
    config: Config
    judge: Judge
    intake: Intake
    alerts_only: bool = False  # for while the checklist is read: an unread line may want what the others dismiss
    _looked_at: set[int] = field(default_factory=set)

    def open(self, model: LazyModel) -> None:
        """Deal with the mail that waits, and from now on look for more between the model's calls."""
        if not self.alerts_only:
            self._weigh_copies()
        self._judge_and_send()
        model.meanwhile = self.take_turn_if_due

    def take_turn(self) -> None:
        self.intake.fetch()
        self._judge_and_send()

    def send_if_urgent(self, judged: Sequence[int]) -> None:
        """Other alerts go at a later turn."""
        if any(verdict.urgent for mail_id in judged if (verdict := verdicts.get(self.db, mail_id))):
            self._send()

    def take_turn_if_due(self, pause: float = math.inf) -> None:
        """`pause` shortens the usual seconds between two turns."""
        if self.intake.is_due(pause):
            self.take_turn()

    def _weigh_copies(self) -> None:
        """A mail that is in two accounts counts as that of the one whose rules want it more."""
        with transaction(self.db):
            for mail_id, account in mail_store.take_copies(self.db):
                stored, verdict = mail_store.get(self.db, mail_id), verdicts.get(self.db, mail_id)
                here, there = (self.judge.checklist.interest(stored.mail, each) for each in (stored.account, account))
                if there > here and not (verdict and verdict.alert):
                    mail_store.reopen(self.db, mail_id, account)

    def _judge_and_send(self) -> None:
        for mail_id in [each for each in mail_store.pending(self.db) if each not in self._looked_at]:
            self._looked_at.add(mail_id)
            stored = mail_store.get(self.db, mail_id)
            with suppress(Exception):  # it fails again with the model, where failures are counted and reported
                verdict = self.judge.by_code(stored)
                if verdict and (verdict.alert or not self.alerts_only):
                    verdicts.save(self.db, mail_id, stored.mail, verdict)
            progress.beat()
        self._send()

    def _send(self) -> None:
        outbox.deliver(self.db, self.config, datetime.now(UTC), gather=True)
