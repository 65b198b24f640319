import json
import os
import signal
import socket
from pathlib import Path

import pytest

from kotonia.daemon import lock
from testkit.daemons import REPORT, daemon
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.parts import wait_for
from testkit.push import ntfy, recorder, subject

NOTE = "echo $$ >> runs"


def runs(home):
    path = home.root / "runs"
    return path.read_text().split() if path.exists() else []


def alive(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def test_mail_reaches_ntfy_with_no_wait_for_the_schedule(home, tmp_path, kotonia):
    home.checklist.write_text("- Always tell me about mail from:*@school.example")
    with dovecot() as server, ntfy(tmp_path) as phone:
        server.folder("Filtered")
        with daemon(home) as process:
            wait_for(lambda: (found := lock.running(home)) and found.next_run)
            assert "already runs" in kotonia("daemon").stderr
            channel = f'[[notify.channels]]\nurl = "{phone.url}"\n'
            home.config.write_text('timezone = "Asia/Tokyo"\n' + channel + server.account_toml())
            wait_for(lambda: "IDLE" in server.commands() and "LOGOUT" in server.commands())
            server.deliver(eml("Trip", sender="office@school.example"))
            assert [subject(push) for push in wait_for(phone.messages)] == ["Trip"]
            wait_for(lambda: lock.running(home).next_run)
            status = json.loads(kotonia("status", "--json").stdout)
            process.terminate()
            assert process.wait(30) == 0
    assert status["daemon"] and status["last_run"].endswith("+09:00")
    assert (status["errors"], status["unwatched_folders"]) == ([], {"personal": ["Filtered"]})
    assert "not running" in kotonia("status").stdout


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_does_not_outlive_the_daemon(home, how):
    with daemon(home, f"{NOTE}; exec sleep 100") as process:
        [child] = wait_for(lambda: runs(home))
        process.send_signal(how)
        assert process.wait(30) == (0 if how == signal.SIGTERM else -how)
        wait_for(lambda: not alive(child), 30)
    assert lock.running(home) is None


def test_what_a_run_leaves_behind_is_killed(home):
    with daemon(home, f"sleep 100 & echo $! > left; {NOTE}; {REPORT}"):
        wait_for(lambda: runs(home))
        wait_for(lambda: not alive(int((home.root / "left").read_text())), 30)


def test_a_wake_up_during_a_run_causes_another_and_the_interval_follows_the_config(home):
    with daemon(home, f"{NOTE}; until [ -e go ]; do sleep 0.05; done; {REPORT}") as process:
        wait_for(lambda: runs(home))
        process.send_signal(signal.SIGUSR1)
        (home.root / "go").touch()
        wait_for(lambda: len(runs(home)) == 2)
        home.config.write_text("[daemon]\ninterval_minutes = 0.01")
        wait_for(lambda: len(runs(home)) >= 4)


def test_systemd_hears_ready_progress_and_stopping(home):
    name = f"kotonia-test-{os.getpid()}"
    beat = "echo > /dev/fd/$KOTONIA_PROGRESS_FD"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + name)
        systemd.settimeout(60)
        script = f"until [ -e go ]; do sleep 0.05; done; {beat}; exec sleep 100"
        with daemon(home, script, env=os.environ | {"NOTIFY_SOCKET": "@" + name}) as process:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            systemd.settimeout(0.7)
            with pytest.raises(TimeoutError):  # no progress, no ping
                systemd.recv(99)
            systemd.settimeout(60)
            (home.root / "go").touch()
            assert systemd.recv(99) == b"WATCHDOG=1"
            process.terminate()
            wait_for(lambda: systemd.recv(99) == b"STOPPING=1")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("exec sleep 100", "no progress"), ("kill -SEGV $$", "signal 11"), ("exit 1", "crashed")],
)
def test_a_run_that_hangs_or_crashes_is_pushed_and_so_is_the_recovery(home, fault, cause):
    with recorder() as phone:
        notify = f'[notify]\ngrace_minutes = 0\n[[notify.channels]]\nurl = "{phone.url}"\n'
        home.config.write_text(notify + "[daemon]\nstall_minutes = 0.01")
        with daemon(home, f"[ -e mended ] || {fault}; {REPORT}") as process:
            assert cause in wait_for(lambda: phone.taken)[0]["message"]
            (home.root / "mended").touch()
            process.send_signal(signal.SIGUSR1)
            wait_for(lambda: len(phone.taken) == 2)
    assert [push["title"] for push in phone.taken] == ["Not working: runs", "Working again: runs"]
