"""What the soak does to the daemon. Each fault lets a run meet it, and then mends what it broke.

It returns the words that a push must have. Where it returns none, the owner must still hear of a run that failed.
"""

import os
import resource
import signal
from datetime import UTC, datetime, timedelta

INVOICE = ("Two invoices", "supplier.example", True)


def killed_run(soak):
    soak.run(lambda pid: os.kill(pid, signal.SIGKILL))


def killed_daemon(soak):
    soak.run(lambda _: soak.processes.close() or soak.start_daemon())


def full_disk(soak):
    soak.run(lambda pid: resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, 0)))


def dropped_connections(soak):
    soak.run(lambda _: soak.server.drop_connections())


def renumbered_folder(soak):
    soak.run(lambda _: soak.server.new_uidvalidity())


def restarted_mail_server(soak):
    soak.run(lambda _: soak.server.stop())
    soak.server.start()


def mail_server_down(soak):
    soak.server.stop()
    soak.run()
    soak.server.start()
    return "Not working: account personal"


def push_server_down(soak):
    soak.deliver(INVOICE)
    soak.run(lambda _: soak.phone.stop())
    soak.phone.start()


def bad_config_value(soak):
    slips = [
        '[[accounts]]\nname = "old"\nmaildir = "~Maildir"\n',
        '[model]\nurl = "http://127.0.0.1:80a/v1"\n',
        "[web\n",
    ]
    _run_with(soak, soak.home.config, soak.config() + soak.random.choice(slips))
    return "config.toml has a mistake"


def emptied_file(soak):
    file = soak.random.choice([soak.home.config, soak.home.checklist])
    _run_with(soak, file, "")
    return f"{file.suffix[1:]} has a mistake"  # a push respells HEARTBEAT.md, which could be a domain


def last_account_lost(soak):
    _run_with(soak, soak.home.config, soak.config(accounts=False))
    return "lost its last account"


def last_channel_lost(soak):
    before = soak.alert_ids()
    _run_with(soak, soak.home.config, soak.config(channel=False))
    soak.run()  # one that the daemon started meanwhile may still have had no channel
    soak.feed_only |= soak.alert_ids() - before
    return "lost its last channel"


def renamed_account(soak):
    _run_with(soak, soak.home.config, soak.config(account="private"))
    return "account:personal"


def renamed_folder(soak):
    old, new = soak.folder, f"Bills {len(soak.wanted)}"
    (path := soak.server.folder(old)).rename(path.with_name(f".{new}"))
    soak.deliver(INVOICE, folder=new)
    soak.run()
    soak.folder = new
    _save(soak.home.config, soak.config())
    return f'"{old}"'


def old_mail_filed(soak):
    for _ in range(30):
        soak.deliver(INVOICE, judged=False, flags=["\\Seen"], date=datetime.now(UTC) - timedelta(days=365))
    soak.run()


def one_mail_in_two_accounts(soak):
    soak.server.deliver(b"Delivered-To: sam@work.example\r\n" + soak.deliver(INVOICE), user="work")
    soak.run()


def _run_with(soak, file, text):
    good = file.read_text()
    _save(file, text)
    soak.run()
    _save(file, good)


def _save(file, text):
    """In one step, so that no run meets a slip that was not planned."""
    (draft := file.with_suffix(".new")).write_text(text)
    draft.replace(file)


CAN_LOSE_A_RECEIPT = [killed_run, killed_daemon, full_disk, push_server_down]
FAULTS = [
    *CAN_LOSE_A_RECEIPT,
    dropped_connections,
    renumbered_folder,
    restarted_mail_server,
    mail_server_down,
    bad_config_value,
    emptied_file,
    last_account_lost,
    last_channel_lost,
    renamed_account,
    renamed_folder,
    old_mail_filed,
    one_mail_in_two_accounts,
]
