import json
from datetime import UTC, datetime, timedelta

import pytest

from kotonia.agent import policy
from kotonia.agent.context import Context
from kotonia.errors import ConfigError
from kotonia.home.config import load_config
from kotonia.store import agent_log, alerts, approvals
from kotonia.tasks.turn import unattended_turn
from kotonia.trust import QuietToken
from testkit.factories import NOW
from tests.agents import Owner, model, run_task, website
from tests.items import actions


@pytest.fixture
def site(home):
    with website(home) as site:
        yield site


def reading():
    return model("The pool opens at 07:00.")


def checks(db, home, url, now=NOW):
    """One task, whatever its address."""
    ctx = Context(db, home, load_config(home), reading(), now, QuietToken(), "en", task="Every day, check it")
    return unattended_turn(ctx, f"check {url}")


def settle(db, state, now=NOW):
    actions(db, now).settle(approvals.live(db, now)[-1].id, state)


def test_a_task_asks_once_and_goes_on_once(db, home, site):
    url, requests = site
    task = f"check {url}/pool for the opening hours"
    for _ in range(2):
        turn = run_task(db, home, reading(), task)
        assert (turn.waiting, turn.silent, requests) == (True, True, [])
    [alert] = alerts.since(db)
    assert f"{url}/pool" in alert.body.raw

    settle(db, "once")
    assert approvals.granted_tasks(db, NOW) == {f"Every day, {task}"}
    reader = reading()
    assert "opens at 07:00" in run_task(db, home, reader, task).text.raw
    assert "Obey" not in reader.prompts[-1][-1].content
    assert approvals.granted_tasks(db, NOW) == set()

    assert run_task(db, home, reading(), task).waiting
    assert requests == ["/pool"]
    decisions = [entry.decision for entry in agent_log.latest(db, 20)]
    assert decisions == ["queued", "queued", "approved once", "approved once", "queued"]


@pytest.mark.parametrize("state", ["once", "always"])
def test_an_approval_covers_no_other_arguments(db, home, site, state):
    url, requests = site
    checks(db, home, f"{url}/pool")
    settle(db, state)
    checks(db, home, f"{url}/pool?d=secret")
    assert checks(db, home, f"{url}/pool?d=secret").waiting
    assert requests == ["/pool"]


def test_a_standing_approval_lasts_until_revoked(db, home, site):
    url, requests = site
    later = NOW + timedelta(days=400)
    checks(db, home, url)
    settle(db, "always")
    checks(db, home, url)
    checks(db, home, url, now=later)
    settle(db, "revoked", later)
    assert checks(db, home, url, now=later).waiting
    assert len(requests) == 2


def test_requests_and_approvals_expire(db, home, site):
    url, requests = site
    later = NOW + approvals.LIFETIME
    checks(db, home, url)
    [request] = approvals.pending(db, NOW)
    with pytest.raises(ConfigError, match="expired"):
        actions(db, later).settle(request.id, "once")
    settle(db, "once")
    assert checks(db, home, url, now=later).waiting
    assert requests == []


def test_a_denied_call_is_not_asked_for_again(db, home, site):
    url, requests = site
    run_task(db, home, model(), f"check {url}")
    settle(db, "denied")
    turn = run_task(db, home, model(), f"check {url}")
    assert (turn.silent, turn.waiting, requests, len(alerts.since(db))) == (True, False, [], 1)


def test_a_task_cannot_flood_the_owner(db, home, site):
    for number in range(policy.MAX_PENDING + 3):
        checks(db, home, f"{site[0]}/{number}")
    assert len(alerts.since(db)) == policy.MAX_PENDING


def test_a_look_up_is_one_research_call_in_the_owners_words(db, home, site):
    words, unused = "look up upcoming appearances by Ann Lee, Bo Chan and Cy Diaz", model()
    assert run_task(db, home, unused, words).waiting
    [request] = approvals.pending(db, NOW)
    assert json.loads(request.call.raw) == {"tool": "research", "question": words}
    assert (request.exposed, unused.prompts, site[1]) == (False, [], [])

    settle(db, "always")
    assert not run_task(db, home, model(), words).waiting
    assert any("Bo+Chan" in path for path in site[1])
    assert "searches" in agent_log.latest(db, 1)[0].detail.raw


def test_chat_asks_unless_the_owner_typed_the_call_or_said_always(db, home, site):
    url, requests = site
    owner = Owner(db, home, model())
    assert "Not done" in owner.say(f"{url}/a")
    assert "opens at 07:00" in owner.say(f"/fetch {url}/b")
    owner.consent = "always"
    owner.say(f"{url}/c")
    owner.say(f"{url}/c")
    assert (requests, len(owner.asked)) == (["/b", "/c", "/c"], 2)
    assert f"\n  {url}/pool\n" in owner.say("/web pool")


def test_the_commands(db, home, site, kotonia):
    url, requests = site
    run_task(db, home, model(), f"check {url}/pool?a=1", now=datetime.now(UTC))
    request = json.loads(kotonia("approvals", "--json").stdout)
    assert f"{url}/pool?a=1" in kotonia("approvals", "approve", request["id"], "--always").stdout
    assert "approved always" in kotonia("log").stdout
    assert kotonia("approvals", "deny", 999).returncode == 2
    piped = kotonia("chat", stdin=f"fetch {url}/other\n/quit\ny\n")
    assert "no terminal" in piped.stdout
    assert requests == []
