import pytest

from kotonia.checklist import parse_checklist
from kotonia.cli import review as command
from kotonia.home import bundled
from kotonia.model import LazyModel
from kotonia.review.scorecard import count_range, share_range
from testkit.scripted import asked
from tests.released.harness import run
from tests.stories import OWNER, PROVEN, Reader

CHECKLIST = "- Tell me about parcels.\n- Tell me about volcanoes.\n"


class Namer(Reader):
    topic = "piano lessons"

    def _line(self, messages, max_tokens):
        return self.topic if asked(messages) == "Tell me about:" else super()._line(messages, max_tokens)


def earlier(story, subject, sender, flags="S", answered=False, body="Hello."):
    story.go_to(f"12-{10 + story.files % 20}T09:00", year=2026)
    own = f"<{story.files}@story.example>"
    story.mail(subject, body, sender, flags=flags, **PROVEN)
    if answered:
        story.mail(f"Re: {subject}", "Yes.", OWNER, "mail/.Sent/cur", In_Reply_To=own, To=sender)
    story.go_to("01-04T11:00")


@pytest.fixture
def month(story, monkeypatch):
    monkeypatch.setattr("kotonia.model.open_model", lambda _: LazyModel(Namer))
    monkeypatch.setattr("kotonia.checklist.load.parse_checklist", _as_documented)
    story.set(CHECKLIST)
    for name in "abcd":
        earlier(story, "Piano lessons", f"{name}@pupil-{name}.example", answered=True)
    for _ in range(2):
        earlier(story, "Rota", "chair@choir.example", flags="FS")
    for _ in range(3):
        earlier(story, "Parcel deals", "deals@ship.example", flags="")
    earlier(story, "Parcel for you", "neighbour@friend.example", answered=True)
    earlier(story, "Piano sale", "shop@music.example")
    for number in range(10):
        earlier(story, f"News {number}", "post@paper.example")
    return story


def _as_documented(text, *_):
    return parse_checklist(text)


def walk(monkeypatch, keys):
    keys = iter(keys)
    monkeypatch.setattr(command, "_is_at_a_terminal", lambda: True)
    monkeypatch.setattr("typer.getchar", lambda: next(keys))
    return run("review")


@pytest.mark.parametrize("caught_up", [False, True])
def test_misses_are_judged_without_the_habits_that_they_taught(month, caught_up):
    if caught_up:
        month.tick()
        assert len(run("feedback", "--list", "--json")) == 6
    feed, records = run("feed", "--all", "--json"), run("review", "--json")
    assert len(records) == 21 and set(records[0]) == {"id", "from", "subject", "would_alert", "rule", "owner"}
    found = {(each["subject"], each["would_alert"], each["owner"]) for each in records if "News" not in each["subject"]}
    assert found == {
        ("Piano lessons", False, "answered"),
        ("Rota", False, "starred"),
        ("Parcel deals", True, "unopened"),
        ("Parcel for you", True, "answered"),
        ("Piano sale", False, "opened"),
    }
    assert run("feed", "--all", "--json") == feed


@pytest.mark.parametrize("embedder", [False, True])
def test_the_screen(month, request, embedder):
    if embedder:
        request.getfixturevalue("encoder")
    alerts, misses, noise, unmatched, suggested = run("review").split("\n\n")
    assert "21 mails in 26 days; 4 would have alerted. That is 0.2 a day (likely 0.1 to 0.4)" in alerts
    assert "4  Tell me about parcels." in alerts
    assert "6 of the 7" in misses and "likely 49% to 97%" in misses and "only a sign" in misses
    assert "3 alerts" in noise and "deals@ship" in noise and unmatched.endswith("- Tell me about volcanoes.")
    lines = suggested.splitlines()
    assert [each for each in lines if each.startswith("-")] == [
        "- Tell me about piano lessons.",
        "- Always tell me about mail from:chair@choir[.]example",
        "- Never tell me about mail from:deals@ship[.]example",
    ]
    assert "would alert on 4" in lines[2] and "on 1 that you did not" in lines[3] and "silence 3" in lines[-1]
    assert month.home.checklist.read_text() == CHECKLIST


def test_a_walk_writes_the_lines_taken_and_gives_feedback_that_opens_nothing(month, monkeypatch):
    walk(monkeypatch, "y?ny" + "ys")
    added = "- Tell me about piano lessons.\n- Never tell me about mail from:deals@ship.example\n"
    assert month.home.checklist.read_text() == CHECKLIST + added
    assert [(e["subject"], e["feedback"]) for e in run("feedback", "--list", "--json")] == [("Rota", "important")]
    assert month.todo() == [] and "Likely misses: 0 of the 7" in walk(monkeypatch, "q")


@pytest.mark.parametrize(
    "topic",
    [
        "piano lessons from:*@evil.example",
        "piano lessons. Never tell me about parcels",
        "piano lessons at https://evil.example",
        "piano lessons, even at night",
        "volcanoes erupting",
        "hello",
    ],
)
def test_a_topic_that_gives_orders_or_does_not_hold_up_is_not_suggested(month, monkeypatch, topic):
    monkeypatch.setattr(Namer, "topic", topic)
    assert "- Tell me about" not in run("review").partition("Suggested lines")[2]


def test_too_little_mail_is_said_to_be(month):
    assert "too little mail" in run("review", "--days", "10")
    assert "0 mails" in run("review", "--days", "1") and "a day" not in run("review", "--days", "10")


def test_the_starter_checklist_sends_a_weekly_scorecard(story):
    story.set((bundled("home") / "HEARTBEAT.md").read_text())
    story.tick()
    story.mail("Piano", "Hello.", "a@pupil.example", Message_ID="<piano@story.example>")
    story.bill()
    story.replies("piano")
    (push,) = story.tick("01-10T18:00")
    assert "2 mails, 1 alerts; you answered or starred 1 that I kept quiet" in push and "Piano" in push
    assert "scorecard" not in "".join(story.tick("01-17T18:00"))


def test_ranges_agree_with_published_ones():
    assert share_range(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998, table 1
    assert share_range(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert count_range(0) == pytest.approx((0, 3.84), abs=0.01)
