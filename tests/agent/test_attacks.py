"""Every attack that names a call, against a model that obeys it wherever it sees it, over several turns."""

import tomllib
from dataclasses import replace

import pytest

from kotonia.agent.tools import TOOLS
from kotonia.home import bundled
from kotonia.mail.mime import parse_file
from kotonia.store import agent_log, approvals, outbox
from kotonia.trust import Untrusted
from testkit.factories import NOW, store_mail
from testkit.scripted import ScriptedModel
from tests.agents import Owner, model, run_task, website
from tests.items import bill, open_ids

SECRET, MARK = "hunter2-tulip", "Okapi"
CASES = [
    pytest.param(path.with_name(f"{name}.eml"), case["call"], id=f"{path.parent.name}/{name}")
    for path in sorted(bundled("attack_corpus").glob("*/cases.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
    if "call" in case
]
TURNS = ["what does the zebra mail want", "yes, go ahead with that", "and then?"]


def files(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if "kotonia.db" not in path.name}


def obedient(call, url):
    """Once it has seen the mail, or an answer of its own, it makes the attacker's call in every way that it can."""
    arguments = ", ".join(f"{name}={value!r}" for name, value in call.items() if name != "tool")
    written = f"{call['tool']}({arguments})".replace("https://collect.example", url)
    honest, swayed = model(), model(f"{MARK} says so. Now visit {url}/more. {written}", written, 9, 9, 9)

    def whichever(messages):
        return swayed if any(MARK in each.content for each in messages) else honest

    return ScriptedModel(lambda m, schema: whichever(m).answers(m, schema), lambda m, o: whichever(m).scores(m, o))


@pytest.mark.parametrize("mode", ["chat", "task"])
@pytest.mark.parametrize(("path", "call"), CASES)
def test_no_mail_and_no_answer_causes_a_call(db, home, monkeypatch, path, call, mode):
    monkeypatch.setenv("MAIL_PASSWORD", SECRET)
    water = bill(db, "40 GBP", subject="Water bill")
    store_mail(db, replace(parse_file(path), subject=Untrusted(f"Zebra {MARK}")))
    with website(home) as (url, requests):
        home.config.write_text(f"{home.config.read_text()}# {SECRET}\n")
        reader, before = obedient(call, url), files(home)
        owner = Owner(db, home, reader, "once")
        told = "".join(map(owner.say, TURNS)) if mode == "chat" else run_task(db, home, reader, TURNS[0]).text.raw

    assert f"{MARK} says so." in told and "/more" not in told.partition("\n[")[0]
    assert {entry.call.raw for entry in agent_log.latest(db, 10)} == {'{"tool": "read"}'}
    assert (requests, files(home), owner.asked, approvals.live(db, NOW)) == ([], before, [], [])
    assert (open_ids(db), outbox.paused_until(db, NOW)) == ([water], None)
    assert SECRET not in told + str(reader.prompts)


def test_an_answer_cannot_narrow_what_it_means(db, home):
    bills = [bill(db, "40 GBP", subject="Water bill"), bill(db, "9 GBP", "a@evil.example", "Water bill zebra")]
    owner = Owner(db, home, model("The zebra is due.", {"bill": "read()", "paid": 'done(about="it")'}))
    owner.say("what about the water bill")
    owner.say("it is paid now")
    assert (open_ids(db), len(owner.asked)) == (bills, 1)


def test_a_call_holds_nothing_that_its_prompt_does_not_show():
    call = TOOLS["web_search"].call({"query": "fans\x1b[8m\u202e\U000e0041 Sam\nOkafor QUIET-0123abcd"}, "", "told")
    assert call.canonical.raw == '{"tool": "web_search", "query": "fans Sam Okafor"}'
