"""Whatever happens to a folder between runs, and wherever a run dies, each new mail waits for a verdict once."""

import itertools
import shutil
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from kotonia.home.config.accounts import Account
from kotonia.mail import pull
from kotonia.store import cursors
from kotonia.store.db import connect
from testkit.factories import eml
from tests.mail.mailboxes import ago, judge_waiting

_serial = itertools.count()


class Mailbox(RuleBasedStateMachine):
    def __init__(self, home, server, kind):
        super().__init__()
        self.home, self.server, self.name = home, server, f"Box{next(_serial)}"
        self.path = server.folder(self.name)
        self.account = server.account(folders=[self.name]) if kind == "imap" else Account(name="a", maildir=self.path)
        self.closing = ExitStack()
        self.db = self.closing.enter_context(connect(home.root / f"{self.name}.db"))
        self.present = {}  # subject: the start of its file's name, which neither a flag nor the server changes
        self.owed, self.optional = set(), set()  # the latter left the folder before a whole run had passed
        server.deliver(eml("from before the first run"), self.name, date=ago(days=3))
        self.a_run()

    def teardown(self):
        with self.closing:
            self.a_run()

    def pull(self):
        return pull.pull(self.db, self.home, self.account, timedelta(days=1), datetime.now(UTC))

    def file(self, subject):
        return next(self.path.glob(f"*/{self.present[subject]}*"))

    @rule(hours=st.sampled_from([0, 0, 30, 240]), flags=st.sampled_from([[], ["\\Seen"]]))
    def mail_arrives_or_is_moved_in(self, hours, flags):
        subject = f"mail {next(_serial)}"
        file = self.server.deliver(eml(subject), self.name, flags, ago(hours=hours, seconds=next(_serial)))
        self.present[subject] = file.name.partition(":")[0]
        self.owed.add(subject)

    @precondition(lambda self: self.present)
    @rule(which=st.integers(0, 9), change=st.sampled_from(["read", "delete", "out and back"]))
    def the_owner_handles_a_mail(self, which, change):
        subject = list(self.present)[which % len(self.present)]
        file = self.file(subject)
        if change == "read":
            file.rename(self.path / "cur" / f"{self.present[subject]}:2,S")
            return
        if change == "delete":
            del self.present[subject]
            self.optional |= self.owed & {subject}
            self.owed.discard(subject)
        else:
            self.present[subject] = f"{next(_serial):06}.back"
            shutil.copy2(file, self.path / "cur" / f"{self.present[subject]}:2,")
        file.unlink()

    @rule()
    def the_server_renumbers(self):
        self.server.new_uidvalidity(self.name)

    @rule(step=st.sampled_from(["start", "advance", "settle"]), after=st.integers(0, 2))
    def a_run_dies(self, step, after):
        real, calls = getattr(cursors, step), itertools.count()

        def dying(*given):
            result = real(*given)
            if next(calls) == (after if step == "settle" else 0):
                raise KeyboardInterrupt
            return result

        with patch.object(cursors, step, dying), patch.object(pull, "BATCH", 2), suppress(KeyboardInterrupt):
            self.pull()

    @rule()
    def a_run(self):
        assert self.pull().errors == []
        waiting = [stored.mail.subject.raw for stored in judge_waiting(self.db)]
        assert sorted(subject for subject in waiting if subject not in self.optional) == sorted(self.owed)
        self.owed, self.optional = set(), set()


@pytest.mark.parametrize("kind", ["imap", "maildir"])
def test_the_cursor_loses_no_mail_and_repeats_none(home, server, kind):
    limits = settings(max_examples=25, stateful_step_count=16, phases=[Phase.generate])  # shrinking takes minutes
    run_state_machine_as_test(lambda: Mailbox(home, server, kind), settings=limits)
