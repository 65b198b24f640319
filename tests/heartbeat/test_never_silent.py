"""A run under a backlog, a stopped neighbour, the owner's slips and its own faults."""

import contextlib
import fcntl
import threading
import time
from pathlib import Path

import pytest
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kotonia import progress
from kotonia.errors import ConfigError, KotoniaError
from kotonia.heartbeat import backlog
from kotonia.home import last_good, run_lock
from kotonia.home.config import Config, base, parse_config, table_of
from kotonia.mail import intake
from kotonia.model.server import ServerModel
from kotonia.notify import digest
from kotonia.ops import status
from testkit.factories import NOW, eml
from testkit.parts import wait_for
from testkit.push import accounted, recorder
from testkit.runs import tick
from testkit.scripted import FormModel, KeywordModel, shown

ACCOUNT = '[[accounts]]\nname = "personal"\nmaildir = "mail"\n'
ALWAYS = "- Urgent: Always tell me about mail from:*@school.example\n"


@pytest.fixture
def phone(home):
    with recorder() as phone:
        phone.table = f'[notify]\ngrace_minutes = 0\ndigest = false\n[[notify.channels]]\nurl = "{phone.url}"\n'
        phone.heard = lambda words: sum(words in push["title"] + push["message"] for push in phone.taken)
        home.config.write_text(ACCOUNT + phone.table)
        home.checklist.write_text("- Tell me about bills.\n" + ALWAYS)
        (home.root / "mail" / "new").mkdir(parents=True)
        yield phone


def put(home, subject, folder="mail", **fields):
    (home.root / folder / "new" / subject).write_bytes(eml(subject, **fields))


def calling(model, each_call):
    score_each = model.score_each
    model.score_each = lambda questions: each_call(questions) or score_each(questions)
    return model


def test_mail_that_comes_during_a_backlog_does_not_wait_for_it(home, phone, monkeypatch):
    monkeypatch.setattr(intake, "PAUSE", 0)
    for number in range(40):
        put(home, f"Picnic {number}", sender=f"a{number}@friend.example")
    heard, bill_read_at = [], []

    def each_call(questions):
        if heard or "Picnic" in shown(questions[0].messages):
            heard.append(phone.heard("Fire drill"))
        if len(heard) == 1:
            put(home, "Fire drill", sender="office@school.example")
            put(home, "Water bill", sender="a@water.example")
        if any("Water bill" in shown(each.messages) for each in questions):
            bill_read_at.append(len(heard))

    report = tick(home, calling(KeywordModel(), each_call))
    assert (report.new, report.judged, report.alerts) == (42, 42, 2)
    assert heard[:2] == [0, 1]
    assert bill_read_at[0] < len(heard) / 3 and phone.heard("Water bill") == 1


def test_a_flood_that_outruns_the_model_does_not_keep_a_run_from_its_end(home, phone, monkeypatch):
    monkeypatch.setattr(intake, "PAUSE", 0)
    monkeypatch.setattr(backlog, "LATECOMERS", 5)
    put(home, "Picnic")
    report = tick(home, calling(KeywordModel(), lambda _: put(home, f"Picnic {time.time_ns()}")))
    assert 5 < report.new < 40
    assert tick(home).judged >= report.new - report.judged > 0


def test_an_always_push_does_not_wait_for_the_checklist_to_be_read(home, phone):
    home.checklist.write_text(ALWAYS + "- the plumber, whenever he gets round to it\n")
    put(home, "Fire drill", sender="office@school.example")
    heard = []
    tick(home, calling(FormModel({}), lambda _: heard.append(phone.heard("Fire drill"))))
    assert heard[0] == 1


def test_a_slow_account_holds_up_no_other(home, phone, monkeypatch):
    monkeypatch.setattr(intake, "TURN", 0)
    home.config.write_text('[[accounts]]\nname = "slow"\nmaildir = "slow"\n' + ACCOUNT + phone.table)
    (home.root / "slow" / "new").mkdir(parents=True)
    for number in range(6):
        put(home, f"Picnic {number}", "slow")
    put(home, "Fire drill", sender="office@school.example")
    heard, pull = [], intake.pull
    monkeypatch.setattr(intake, "pull", lambda *given: heard.append(phone.heard("Fire drill")) or pull(*given))
    assert tick(home).judged == 7
    assert heard[:3] == [0, 0, 1]


def test_one_login_serves_a_whole_run(home, server, monkeypatch):
    monkeypatch.setattr(intake, "PAUSE", 0)
    home.checklist.write_text("- Tell me about bills.\n")
    home.config.write_text(server.account_toml())
    server.deliver(eml("Water bill"))
    tick(home)
    assert sum("EXAMINE" in each for each in server.commands()) > 2
    assert wait_for(lambda: server.commands().count("LOGOUT")) == 1


def test_a_run_waits_for_one_that_makes_progress_and_names_one_that_does_not(home, phone, monkeypatch):
    monkeypatch.setattr(run_lock, "STALLED", 0.7)
    with run_lock.alone(home):
        before = (home.root / "run.lock").stat().st_mtime_ns
        wait_for(lambda: progress.beat() or (home.root / "run.lock").stat().st_mtime_ns > before)
    with (home.root / "run.lock").open() as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        with pytest.raises(ConfigError, match=r"Another run \(process \d+\) has made no progress"):
            tick(home)

        def work():
            for _ in range(30):
                time.sleep(0.05)
                Path(other.name).touch()
            fcntl.flock(other, fcntl.LOCK_UN)

        (thread := threading.Thread(target=work)).start()
        assert tick(home).errors == []
        thread.join()


def test_a_crash_with_no_daemon_is_pushed_once_and_so_is_the_recovery(home, phone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(digest, "queue", lambda *_: {}["a secret"])
        for _ in range(2):
            with pytest.raises(KeyError):
                tick(home)
    tick(home)
    assert [push["title"] for push in phone.taken] == ["Not working: tick", "Working again: tick"]
    assert phone.heard("KeyError") and not phone.heard("a secret")


def test_losing_the_last_channel_is_told_through_it_with_what_waited(home, phone):
    all_day = phone.table.replace("[notify]", '[notify]\nquiet_hours = "00:01-00:00"')
    home.config.write_text(ACCOUNT + all_day)
    put(home, "Water bill")
    tick(home)
    home.config.write_text(ACCOUNT)
    last_good.load_config(home)  # as `status` or the daemon would, before the run
    tick(home), tick(home)
    assert (phone.heard("lost its last channel"), phone.heard("Water bill")) == (1, 1)


def test_losing_the_last_account_is_told_once(home, phone):
    tick(home)
    home.config.write_text(phone.table)
    tick(home), tick(home)
    assert phone.heard("lost its last account") == 1


def test_renaming_an_account_that_a_rule_names_is_told(home, phone):
    home.checklist.write_text("- Always tell me about mail account:personal\n")
    tick(home)
    home.config.write_text(ACCOUNT.replace("personal", "private") + phone.table)
    tick(home)
    assert phone.heard("account:personal") == 1


def test_a_model_that_has_lost_its_gpu_is_told(home, phone):
    (model := KeywordModel()).warning = "The model runs on the CPU."
    put(home, "Picnic")
    assert tick(home, model).errors == [model.warning]
    put(home, "Photos")
    tick(home)
    assert [push["title"] for push in phone.taken] == ["Not working: GPU", "Working again: GPU"]


@pytest.mark.parametrize("same_bytes", [True, False])
@pytest.mark.parametrize("late", [True, False])
@pytest.mark.parametrize(
    "rules",
    [
        "- Never tell me about mail account:personal\n- Always tell me about mail account:work\n",
        "- Never tell me about mail account:personal\n- Tell me about bills.\n",
        "- Never tell me about mail account:work\n- Tell me about bills.\n",
        "- Tell me about bills.\n",
    ],
)
def test_one_mail_in_two_accounts_alerts_once_if_either_wants_it(home, phone, rules, late, same_bytes):
    home.config.write_text(ACCOUNT + '[[accounts]]\nname = "work"\nmaildir = "work"\n' + phone.table)
    home.checklist.write_text(rules)
    (home.root / "work" / "new").mkdir(parents=True)
    put(home, "Water bill", Message_ID="<1@x>")
    if late:
        tick(home)
    put(home, "Water bill", "work", Message_ID="<1@x>", **{} if same_bytes else {"Delivered_To": "sam@work.example"})
    assert tick(home).errors == []
    assert sum(map(accounted, phone.taken)) == 1


def test_another_mail_under_the_same_message_id_still_alerts(home, phone):
    home.config.write_text(ACCOUNT + '[[accounts]]\nname = "work"\nmaildir = "work"\n' + phone.table)
    (home.root / "work" / "new").mkdir(parents=True)
    put(home, "Water bill", body="Pay nothing.", Message_ID="<1@x>")
    put(home, "Water bill", "work", body="Pay £40.", Message_ID="<1@x>")
    assert tick(home).alerts == 2


def test_a_password_command_that_hangs_leaves_nothing_running(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "COMMAND_SECONDS", 1)
    with pytest.raises(ConfigError, match="its command failed"):
        base.read_secret("it", command=f"sleep 100 & echo $! > {tmp_path}/pid; wait")
    process = Path("/proc", (tmp_path / "pid").read_text().strip(), "cmdline")
    wait_for(lambda: not process.exists() or not process.read_bytes(), 20)


def keys(table, path=()):
    for name, field in table.model_fields.items():
        yield (*path, name)
        if inner := table_of(field.annotation):
            yield from keys(inner, (*path, name))


PIECES = ["", " ", "~", "~nobody-here", "/", "..", "\0", "\n", "é", "日本", "x" * 300, "[", ":", "0", "99999", "-", "%"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
VALUES = st.one_of(
    WORDS,
    WORDS.map("OURS/{}".format),
    st.sampled_from(["http://127.0.0.1:x/v1", "http://127.0.0.1:99999/v1", "http://[::1/v1", "http://"]),
    st.sampled_from([-1, 0, 1, 2**31, 2**63 - 1, 1e-300, 1e300, float("nan"), float("inf"), True, NOW, NOW.time(), {}]),
    st.lists(WORDS | st.integers(0, 1), max_size=2),
)


def config_with(path, value):
    config = place = {
        "accounts": [{"name": "a", "maildir": "mail"}],
        "notify": {"channels": [{"url": "OURS/topic"}], "quiet": [{"days": ["Sun"]}]},
    }
    for name in path[:-1]:
        place = place.setdefault(name, {})
        place = place[0] if isinstance(place, list) else place
    place[path[-1]] = value
    return tomlkit.dumps(config)


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(list(keys(Config))), VALUES)
def test_no_config_value_gives_a_traceback(home, phone, path, value):
    """Every address is that of the test's own server, or none that a client could connect to."""
    text = config_with(path, value).replace("OURS", phone.url.rpartition("/")[0])
    with contextlib.suppress(KotoniaError):
        config = parse_config(text, home)
        home.config.write_text(text)
        tick(home)
        status.gather(home, NOW)
        if config.model.url:
            ServerModel(config.model).close()
