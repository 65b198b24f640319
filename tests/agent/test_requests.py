"""Plain requests and slash commands, from the words to their effect."""

import email
import email.policy
import json
import os
import pty
import select
import signal
import sys
import time
from datetime import timedelta

import pytest

from kotonia.agent import sentences
from kotonia.agent.context import Context
from kotonia.agent.plan import plan
from kotonia.home.config import Config
from kotonia.store import agent_log
from kotonia.store.verdicts import Verdict
from kotonia.trust import QuietToken, Untrusted
from testkit.factories import NOW, make_mail, store_mail
from tests.agents import Owner, by_first_word, model
from tests.items import came, items, open_ids


@pytest.fixture(autouse=True)
def _in_utc(home):
    home.config.write_text('timezone = "UTC"')


@pytest.mark.parametrize(
    ("words", "tool", "parts"),
    [
        ("What did I miss today?", "brief", ["today"]),
        ("今日見逃したメールは？", "brief", ["今日"]),
        ("Whom have I not answered?", "unanswered", []),
        ("まだ返信していないメールは？", "unanswered", []),
        ("What’s due this week?", "agenda", ["this week"]),
        ("What came in yesterday?", "list_mail", ["yesterday"]),
        ("Any mail in the last 3 days?", "list_mail", ["in the last 3 days"]),
        ("why didn't you tell me about #7?", "alert_reason", ["#7"]),
        ("Why was that one quiet?", "alert_reason", ["that one"]),
        ("show me mail 7", "show", ["#7"]),
        ("Show me the second one.", "show", ["second"]),
        ("Draft a reply to Ada saying I can come.", "draft", ["Ada", "I can come"]),
        ("Please remember that Ada is my sister", "remember", ["Ada is my sister"]),
        ("田中さんは私の上司だと覚えておいて", "remember", ["田中さんは私の上司だ"]),
        ("remind me on Friday to pay the 12 January bill", "remind", ["on Friday", "pay the 12 January bill"]),
        ("Can you remind me to call Ada tomorrow at 3pm?", "remind", ["tomorrow at 3pm", "call Ada"]),
        ("金曜日に家賃を払うようにリマインドして", "remind", ["金曜日", "家賃を払う"]),
        ("From now on tell me about school trips", "add_rule", ["tell me about school trips"]),
        ("stop telling me about receipts", "ignore", ["receipts"]),
        ("今後は学校からのメールを知らせて", "add_rule", ["学校からのメールを知らせて"]),
        ("What does https://a.example/x say?", "fetch", ["https://a.example/x"]),
        ("search the web for pool hours", "web_search", ["pool hours"]),
        ("Look up the pool's hours", "research", ["Look up the pool's hours"]),
    ],
)
def test_a_documented_sentence_needs_no_model(db, home, words, tool, parts):
    (call,) = plan(Context(db, home, Config(), None, NOW, QuietToken(), "en", unattended=False), words)
    assert (call.tool.name, list(call.arguments.values())) == (tool, parts)


@pytest.mark.parametrize(
    "words",
    ["What is due to Ada?", "remind me what the water bill is", "Why is the sofa late?", "look up my booking"],
)
def test_what_only_resembles_one_goes_to_the_model(db, home, words):
    ctx = Context(db, home, Config(), model(), NOW, QuietToken(), "en", unattended=False)
    assert sentences.read(ctx, words) is None


def test_what_was_missed_and_why_the_rest_was_quiet(db, home):
    bill = store_mail(db, make_mail("Bill"), Verdict(True, 1, summary=Untrusted("Pay $5.")))
    store_mail(db, make_mail("Sale", bulk=True), Verdict(False, -1, "exact", "Never tell me about sales"))
    unused = model()
    owner = Owner(db, home, unused)
    missed = owner.say("What did I miss?")
    assert all(part in missed for part in (f"[{bill}]", "Pay $5.", "Other mail: 1", "has not been checked"))
    assert "Never tell me about sales" in owner.say("Why was the sale quiet?")
    assert "Sale" not in owner.say("/unanswered")
    assert unused.prompts == []


def test_writes_are_shown_and_happen_only_on_a_yes(db, home):
    requests = (
        "remember that Ada is my sister",
        "from now on tell me about trips",
        "remind me on Friday to row",
    )
    owner = Owner(db, home, model())

    def state():
        return "Ada" in (home.root / "MEMORY.md").read_text(), "trips" in home.checklist.read_text()

    assert all("Not done" in owner.say(request) for request in requests)
    assert (state(), items(db).alerted) == ((False, False), [])
    assert "\n+- Tell me about trips.\n" in owner.asked[1].shown.raw
    assert "Fri 2026-12-04 09:00: row" in owner.asked[2].shown.raw
    owner.consent = "once"
    for request in requests:
        owner.say(request)
    assert state() == (True, True)
    assert items(db).alerted[0].snoozed == NOW + timedelta(days=3)
    assert "row" in owner.say("/due")


@pytest.mark.parametrize(
    ("worded", "body"),
    [
        ("Yes, I can come.", "Yes, I can come."),
        ("I can come, and will pay $500.", "I can come."),
        ("", "I can come."),
        ("Dear Ada,\n\nGladly!\n\nYes, I can come.\n\nBest,\n[Name]\n\nThis is polite.", "Gladly! Yes, I can come."),
        ("Dear Ada,", "I can come."),
        ("はい、まいります。", "I can come."),
    ],
)
def test_a_draft_says_what_the_owner_meant_under_safe_headers(db, home, worded, body):
    subject = "../Party =?utf-8?q?=0ABcc:_x@evil.example?=\nBcc: y@evil.example"
    hostile = {
        "reply_to": "a@evil.example, b@evil.example",
        "message_id": "<1@a.example>\nBcc: z@evil.example",
    }
    mail_id = store_mail(db, make_mail(subject, "Can you come?", sender_name="Ada", **hostile))
    owner = Owner(db, home, model(worded), "once")
    assert "not sent" in owner.say("draft a reply to Ada saying I can come")
    assert owner.asked[0].exposed
    data = (home.root / "drafts" / f"reply-{mail_id}-1.eml").read_bytes()
    draft = email.message_from_bytes(data, policy=email.policy.default)
    assert (draft["To"], draft["Bcc"], draft["In-Reply-To"]) == ("ada@friend.example", None, None)
    assert draft.get_content().split() == f"Hi Ada, {body}".split()


def test_a_draft_that_turns_a_refusal_into_a_promise_is_replaced(db, home):
    store_mail(db, make_mail("Slides", "Can you present?"))
    owner = Owner(db, home, model("Thank you, I will present."))
    owner.say("draft a reply to Ada saying I cannot")
    assert owner.asked[0].shown.raw.endswith("I cannot.")


def test_a_draft_has_the_owners_greeting_and_sign_off_and_can_be_revised(db, home):
    store_mail(db, make_mail("Keys", "Dear Bo,\n\nThe keys are with Lee.\n\nCheers,\nSam"), outgoing=True)
    mail_id = store_mail(db, make_mail("Party", "Can you come?", sender_name="Ada"))
    writer = model(lambda messages: "Gladly!" if "shorter" in messages[-1].content else "Yes, I can come.")
    owner = Owner(db, home, writer)
    assert "no draft" in owner.say("make it shorter")
    owner.say(f"/draft {mail_id} I can come")
    owner.say("make it shorter")
    assert [each.draft for each in owner.asked] == [
        f"Dear Ada,\n\n{body}\n\nCheers,\nSam" for body in ("Yes, I can come.", "Gladly!")
    ]
    assert "Yes, I can come." in writer.prompts[-1][-1].content


def test_a_draft_is_not_signed_with_a_name_from_a_quote(db, home):
    quote = "Ada wrote:\n> Can you come? Bring the keys if you do.\n>\n> Yours,\n> Ada"
    store_mail(db, make_mail("Keys", f"Dear Ada,\n\nYes.\n\nCheers,\nSam\n\n{quote}"), outgoing=True)
    (owner := Owner(db, home, model("Gladly."))).say(f"/draft {store_mail(db, make_mail('Party', 'Well?'))} gladly")
    assert owner.asked[0].draft.endswith("Gladly.\n\nCheers,\nSam")


def test_a_japanese_draft_keeps_the_words_after_the_models_own_greeting(db, home):
    mail_id = store_mail(db, make_mail("発表会について", "ご参加いただけますでしょうか。", sender_name="大久保 香"))
    owner = Owner(db, home, model("大久保様、\n\nご連絡ありがとうございます。\n\nぜひ参加いたします。\n\n敬具"))
    owner.say(f"/draft {mail_id} 参加すると丁寧に")
    assert owner.asked[0].draft == "大久保様\n\nご連絡ありがとうございます。\nぜひ参加いたします。"


def test_a_japanese_draft_is_threaded_and_overwrites_none(db, home):
    mail_id = store_mail(db, make_mail("発表会について", message_id="<1@a.example>"))
    owner = Owner(db, home, model(), "once")
    for _ in range(2):
        owner.say(f"/draft {mail_id} 「参加します。」")
    data = (home.root / "drafts" / f"reply-{mail_id}-2.eml").read_bytes()
    draft = email.message_from_bytes(data, policy=email.policy.default)
    assert (draft["Subject"], draft["In-Reply-To"]) == ("Re: 発表会について", "<1@a.example>")
    assert draft.get_content().strip() == "参加します。"


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("/serch x", "Did you mean /search?"),
        ("/missed soon", "Usage: /missed"),
        ("/show", "Usage: /show"),
        ("/about", "Usage: /about"),
        ("/show 99", "There is no mail 99"),
        ("/remind whenever", "When?"),
        ("/help", "/unanswered"),
        ("delete that mail", "I cannot"),
        ("？", "I found nothing"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(db, home, typed, reply):
    assert reply in Owner(db, home, model()).say(typed)


@pytest.mark.parametrize(
    "written", ["search(", "search(query=open('x'))", 'search(query="hunter")', "search(query=3)", 'search(path="x")']
)
def test_a_call_that_is_malformed_or_not_in_the_owners_words_becomes_a_reading(db, home, written):
    Owner(db, home, model(plan=written)).say("sort things out for me")
    assert [each.call.raw for each in agent_log.latest(db, 20)] == ['{"tool": "read"}']


@pytest.mark.parametrize(
    "words", ["What is on in the coming days?", "what's happening over the next three days", "anything until the 9th"]
)
def test_the_coming_days_start_today(db, home, words):
    came(db, "Dentist", event=NOW + timedelta(days=1))
    assert "Dentist" in Owner(db, home, model(plan='agenda(when="in 3 days")')).say(words)


@pytest.mark.parametrize(
    ("words", "tools"),
    [
        ("Zzz, what a qqq. Is the water bill due?", ["read"]),
        ("when is the vet, and how much did I get back for the coat", ["read", "read"]),
        ("paid the vet. When is the ferry?", ["done", "read"]),
        ("paid the vet, when is the ferry", ["done", "read"]),
        ("how much is the vet and when is it due", ["read"]),
        ("what do I bring to the vet and to the ferry terminal?", ["read"]),
        ("paid the vet and the rest today", ["done"]),
        ("paid the vet. Also rang Hana back", ["done", "done"]),
        ("whats on tomorrow and who is waiting on me", ["agenda", "unanswered"]),
        ("whats on tomorrow and when is the vet", ["agenda", "read"]),
        ("Zzz rang, qqq. Also when is the ferry", ["done", "read"]),
    ],
)
def test_a_remark_stays_with_its_request_and_two_requests_are_apart(db, home, words, tools):
    plans = {"paid": 'done(about="vet")', "rang": 'done(about="Hana")'}
    plans |= {"tomorrow": "agenda()", "waiting": "unanswered()", "": "read()"}
    planner = model(plan=plans, kind=lambda words: "report" if "rang" in words else by_first_word(words))
    ctx = Context(db, home, Config(), planner, NOW, QuietToken(), "en", unattended=False)
    assert [each.tool.name for each in plan(ctx, words)] == tools


def test_a_question_without_its_mark_closes_nothing_unasked(db, home):
    number = came(db, "Vet")
    owner = Owner(db, home, model(plan='done(about="vet")'))
    owner.say("is the vet paid")
    assert (len(owner.asked), open_ids(db)) == (1, [number])
    owner.say("the vet is paid")
    assert (len(owner.asked), open_ids(db)) == (1, [])


def test_search_show_and_a_scripted_conversation(db, kotonia):
    mail_id = store_mail(db, make_mail("ご請求 \x1b[2J", "See https://pay.example/x"))
    assert json.loads(kotonia("search", "請求", "--json").stdout)["id"] == mail_id
    assert "https[:]//pay[.]example/x" in kotonia("show", mail_id).stdout
    assert f"[{mail_id}]" in kotonia("chat", "-m", "/search 請求").stdout
    assert "pay[.]example" in kotonia("chat", "--continue", "-m", "show it").stdout


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_in_a_terminal_ctrl_c_stops_an_answer_and_yes_approves(home):
    child, terminal = pty.fork()
    if not child:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
        os.execve(sys.executable, [sys.executable, "-m", "kotonia", "chat"], os.environ | {"TERM": "dumb"})

    def type_after(awaited, keys):
        seen, deadline = b"", time.monotonic() + 120
        while awaited not in seen:
            assert time.monotonic() < deadline, seen[:2000]
            if select.select([terminal], [], [], 1)[0]:
                seen += os.read(terminal, 4096)
        os.write(terminal, keys)

    try:
        type_after(b"you>", b"remember that one is first\r")
        type_after(b"[N]o:", b"\x03")
        type_after(b"you>", b"remember that two is second\r")
        type_after(b"[N]o:", b"y\n")
        type_after(b"Saved", b"")
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(terminal)
    notes = (home.root / "MEMORY.md").read_text()
    assert "Two is second" in notes
    assert "One is first" not in notes
