"""What code makes of the model's answers, and above all of its wrong ones."""

from datetime import date, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.checklist import Owner, parse_checklist
from kotonia.checklist.answers import FORMS, Answers
from kotonia.checklist.entries import Note, Setting
from kotonia.checklist.explain import rows
from kotonia.checklist.lines import lines_in
from kotonia.checklist.load import load_checklist
from kotonia.checklist.people import Person
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.trust import Untrusted
from testkit.clock import clock
from testkit.factories import NOW, make_mail, store_mail
from testkit.scripted import FormModel, ScriptedModel

ALL_FROM_DANA = {"From": "Dana", "Decides": "sender", "Name": "Dana"}


def wrote_to(db, address):
    store_mail(db, make_mail(sender="sam@home.example", recipients=(Untrusted(address),)), outgoing=True)


@pytest.mark.parametrize("kind", ["ignore", "note", "chore", "quiet"])
def test_a_doubtful_line_alerts_and_is_flagged(read, kind):
    checklist = read("- Parcels, I suppose", Kind={kind: 0.7, "alert": 0.3})
    assert [(rule.ignore, rule.by) for rule in checklist.rules] == [(False, "model")]
    assert "Tell me about" in checklist.problems[0]


@pytest.mark.parametrize(("line", "kind", "ignore"), [("Tell me about", "ignore", False), ("Ignore", "alert", True)])
def test_the_model_cannot_turn_a_documented_line_round(read, line, kind, ignore):
    (rule,) = read(f"- {line} parcels", Kind=kind).rules
    assert (rule.topic, rule.ignore, rule.by) == ("parcels", ignore, "code")


def test_a_model_with_no_view_changes_no_documented_line(home):
    home.checklist.write_text(text := "- Tell me about bills\n- Ignore polls\n- Every day, list the mail about my car")
    undecided = ScriptedModel(lambda *_: "", lambda _, options: [-2.0] * len(options))
    assert load_checklist(home, Config(), model=undecided) == parse_checklist(text)


def test_a_heading_reaches_through_a_mere_title(read):
    (never,) = read("# Never\n## Work\n- ci@build.example").exact
    assert not never.always


def test_a_doubtful_heading_silences_nothing(read):
    checklist = read("## Meh\n- shop@x.example", Heading={"ignore": 0.6, "group": 0.4})
    assert checklist.exact[0].always and "Meh" in checklist.problems[0]


def test_words_that_the_line_lacks_are_not_ignored(read):
    checklist = read("- Coupons bore me stiff", Kind="ignore", Unwanted="invoices")
    assert not checklist.rules and checklist.flags


@pytest.mark.parametrize(("ending", "always"), [("Let them be", False), ("Tell me about everything else", True)])
def test_a_remark_after_an_ignore_does_not_ask_for_all_mail(read, ending, always):
    answers = {"Kind": "ignore", "Unwanted": "polls", "Stance": "tell", "About": "none"}
    checklist = read(f"- Ignore polls. {ending}", **answers, Decides=lambda line: "topic" if "polls" in line else "all")
    assert (bool(checklist.exact), bool(checklist.flags)) == (always, not always)


def test_a_never_needs_a_sure_answer(read):
    line, answers = "- Jokes from gene@x.example bore me", {"Kind": "ignore", "From": "gene@x.example"}
    checklist = read(line, **answers, Unwanted="Jokes", Decides={"sender": 0.7, "topic": 0.3})
    assert not checklist.exact and checklist.rules[0].ignore
    assert "Never tell me about from:gene@x.example" in checklist.problems[0]


@pytest.mark.parametrize(("stance", "exception"), [("skip", ""), ({"skip": 0.7, "tell": 0.3}, "lunches")])
def test_an_exception_is_dropped_only_on_a_sure_answer(read, stance, exception):
    answers = {"Kind": "ignore", "Unwanted": "Reps offering lunches", "Exception": "lunches", "Stance": stance}
    assert read("- Reps offering lunches can go", **answers).rules[0].exception == exception


def test_a_wish_that_may_be_a_job_outside_mail_is_flagged_and_still_alerts(read):
    checklist = read("- Check the chat for mentions", Look="outside", Job="Yes")
    assert checklist.rules and "cannot look anywhere else" in checklist.problems[0]


@pytest.mark.parametrize(("sort", "ignores"), [("email", [True]), ("remark", [])])
def test_prose_under_a_never_heading_is_an_item_or_a_remark(read, sort, ignores):
    checklist = read("## Never\nCanteen menus.", Kind="note", Line=sort)
    assert [rule.ignore for rule in checklist.rules] == ignores


@pytest.mark.parametrize(("finished", "rules"), [("past", 0), ({"past": 0.7, "current": 0.3}, 1)])
def test_a_heading_finishes_its_lines_only_on_a_second_answer(read, finished, rules):
    assert len(read("## Rest\n- Tell me about bills", Heading="done", Items=finished).rules) == rules


@pytest.mark.parametrize(("known", "conditions"), [("Yes", ["is:known"]), ("No", [])])
def test_people_written_to_takes_a_second_answer(read, known, conditions):
    checklist = read("- Enquiries from large parties", Decides="contacts", Known=known)
    assert [str(each) for rule in (*checklist.exact, *checklist.rules) for each in rule.conditions.all] == conditions


@pytest.mark.parametrize(("when", "tasks"), [("Every Sunday at 18:30", 1), ("Every Sunday at 19:30", 0)])
def test_four_digits_bear_out_a_time(read, when, tasks):
    assert len(read("- sun 1830, whom do I owe", Kind="task", When=when, Job="owed").tasks) == tasks


@pytest.mark.parametrize(("one", "lines", "flags"), [(0.95, [1], 0), (0.6, [1], 1), (0.1, [1, 2], 0)])
def test_the_model_says_whether_prose_wraps(read, one, lines, flags):
    checklist = read(
        f"anything that the council sends {'very ' * 8}soon\nparking fines", Count={"one": one, "two": 1 - one}
    )
    assert [rule.line for rule in checklist.rules] == lines
    assert len(checklist.flags) == flags


def test_a_capital_starts_a_line_of_its_own_unless_the_model_is_sure(read):
    text = f"anything that the council sends {'very ' * 8}soon\nParking fines"
    checklist = read(text, Count={"one": 0.6, "two": 0.4})
    assert ([rule.line for rule in checklist.rules], checklist.flags) == ([1, 2], ())


def test_a_heading_is_a_schedule_only_if_it_names_a_time(read):
    checklist = read("## Schedule\n- Parcels, I suppose", Heading="schedule")
    assert [rule.topic for rule in checklist.rules] == ["Parcels, I suppose"]


def test_a_line_under_a_schedule_may_give_its_own_hour(read):
    (task,) = read("## Every day\n- 7pm - remind me to lock up").tasks
    assert (task.schedule.times, task.say) == ((time(19),), "lock up")


def test_what_passes_quiet_hours_is_kept_though_the_model_rewords_it(read):
    line = "- hush 11pm to 6am. A flood may wake me"
    kind = {"Kind": lambda words: "quiet" if "hush" in words else "alert"}
    (rule,) = read(line, Hours="23:00-06:00", Allowed="water damage", **kind).rules
    assert rule.urgent and "flood" in rule.topic


@pytest.mark.parametrize(("same", "exact"), [("Yes", 1), ("No", 0)])
def test_a_name_that_the_notes_lack_needs_a_second_answer(read, home, same, exact):
    (home.root / "USER.md").write_text("- My mother is Joan: joan@x.example")
    answers = {"From": "Mum", "Decides": "sender", "Name": "Joan", "Address": "joan@x.example", "Same": same}
    checklist = read("- Whatever Mum sends", **answers)
    assert (len(checklist.exact), len(checklist.flags)) == (exact, 1 - exact)


def test_a_person_in_the_notes_is_an_exact_rule_on_their_address(read, home):
    (home.root / "USER.md").write_text("- Dana is my manager: dana@work.example")
    checklist = read("- Whatever Dana sends", **ALL_FROM_DANA, Address="dana@work.example, dana@made-up.example")
    assert [str(exact.conditions) for exact in checklist.exact] == ["from:dana@work.example"]
    assert not (checklist.rules or checklist.flags)


def test_a_correspondent_counts_by_their_first_name_and_a_stranger_never(read, db):
    for address, name in [("d@work.example", "Dana Roy"), ("eve@x.example", "Eve"), ("eve@x.example", "Dana")]:
        store_mail(db, make_mail(sender=address, sender_name=name))
        wrote_to(db, address)
    store_mail(db, stranger := make_mail(sender="dana@evil.example", sender_name="Dana Roy"))
    checklist = read("- Whatever Dana sends", **ALL_FROM_DANA)
    (rule,) = checklist.rules
    assert rule.person.addresses == ("d@work.example",)
    assert not (rule.applies(stranger, None) or checklist.exact or checklist.flags)


def test_a_person_with_no_address_is_flagged_with_the_fix(read):
    checklist = read("- Whatever Dana sends", **ALL_FROM_DANA)
    assert checklist.rules and not checklist.exact
    assert "- Dana: name@example.com" in checklist.problems[0]


@pytest.mark.parametrize(
    ("name", "wrote"), [("Bernadette Okafor", True), ("Bernard Smith", None), ("Town Library", False)]
)
def test_until_then_the_from_line_is_a_hint(name, wrote):
    assert Person("Bernie", "Bernadette Okafor").wrote(make_mail(sender="x@y.example", sender_name=name)) is wrote


def test_people_i_have_written_to(read, db):
    wrote_to(db, "ada@friend.example")
    checklist = read("- Anyone I have mailed", From="contacts", Decides="contacts", Known="Yes")
    assert checklist.exact_for(make_mail(), None)
    assert not checklist.exact_for(make_mail(sender="bob@friend.example"), None)


def test_to_and_not_cc(read, db):
    line, me = "- Always tell me about is:direct", (Untrusted("sam@home.example"),)
    assert "your own address" in read(line).problems[0]
    wrote_to(db, "ada@friend.example")
    checklist = read(line)
    assert not checklist.flags and checklist.exact_for(make_mail(to=me, recipients=me), None)
    assert not checklist.exact_for(make_mail(to=(), recipients=me), None)


def test_weekends(read):
    checklist = read("- Always tell me about is:weekend")
    assert [day for day in range(7) if checklist.exact_for(make_mail(date=NOW + timedelta(day)), None)] == [4, 5]


def test_until_counts_from_the_day_that_it_was_read_and_then_ends(read):
    line = "- Through Friday, drop all in my work inbox"
    answers = {"Kind": "ignore", "Mailbox": "work inbox", "About": "none", "Decides": "all", "Time": "until"}
    with clock("2026-12-01T09:00+00:00"):
        (never,) = read(line, **answers).exact
        assert (never.always, never.conditions.until) == (False, date(2026, 12, 4))
        assert never.applies(make_mail(), "work") and not never.applies(make_mail(), "personal")
    with clock("2026-12-05T09:00+00:00"):
        checklist = read(line, **answers)
    assert not checklist.exact and "ended on 2026-12-04" in checklist.only(Note)[0].reason.en


@pytest.mark.parametrize("line", ["Keep shop mail out of my way", "Keep homework mail out of my way"])
def test_a_guess_at_the_mailbox_silences_no_account(read, line):
    answers = {"Mailbox": lambda text: "work" if "Mailboxes:" in text else line.split(" out")[0][5:]}
    checklist = read(f"- {line}", Kind="ignore", About="none", Decides="all", **answers)
    assert not checklist.exact and "silences nothing" in checklist.problems[0]


def test_an_unknown_mailbox_silences_nothing(read):
    checklist = read("- Drop all in my club inbox", Kind="ignore", Mailbox="club inbox", About="none", Decides="all")
    assert not checklist.exact and "no account named" in checklist.problems[0]


@pytest.mark.parametrize("when", ["Every Friday at 09:00", "Every Monday and Tuesday at 17:00", "Every Friday", "once"])
def test_a_schedule_that_the_line_does_not_bear_out_is_flagged(read, when):
    checklist = read("- fri 5pm, inbox tl;dr", Kind="task", When=when, Job="summary")
    assert not checklist.tasks and checklist.flags


def test_the_lines_own_times_beat_the_models(read):
    (setting,) = read("- Hush from 22:00 to 6:30", Kind="quiet", Hours="23:00-07:00").only(Setting)
    assert setting.quiet.hours == (time(22), time(6, 30))


@pytest.mark.parametrize(
    ("line", "written", "between", "hours"),
    [
        ("No pings from 6 to 10 PM", "18:00-22:00", "silence", "18:00-22:00"),
        ("I sleep 8am-2pm", "08:00-02:00", "silence", "08:00-14:00"),
        ("Only buzz me 9:00 to 18:00", "09:00-18:00", "alerts", "18:00-09:00"),
        ("Only buzz me 9:00 to 18:00", "09:00-18:00", {"silence": 0.6, "alerts": 0.4}, None),
        ("Only buzz me 8am to 9pm", "08:00-21:00", "silence", None),
        ("Only buzz me 10pm to 6am", "22:00-06:00", "alerts", None),
        ("quiet 10-7", "10:00-19:00", "silence", "22:00-07:00"),
        ("nothing after half nine", "21:30-", "silence", "21:30-07:00"),
        ("nothing after 9:30 at night", "09:30-", "silence", "21:30-07:00"),
        ("nothing after nine", "23:00-", "silence", None),
        ("I'm up at four, so hush 8.30pm to 4am", "20:30-04:00", "silence", "20:30-04:00"),
    ],
)
def test_quiet_hours_are_the_lines_own_or_flagged(read, line, written, between, hours):
    checklist = read(f"- Tell me about bills\n- {line}", Kind=by_line("quiet"), Hours=written, Between=between)
    found = ["-".join(f"{at:%H:%M}" for at in each.quiet.hours) for each in checklist.only(Setting)]
    assert found == ([hours] if hours else [])
    assert ['like "Quiet hours: 22:00-07:00"' in each for each in checklist.problems] == ([] if hours else [True])


def by_line(kind):
    return lambda line: "alert" if "bills" in line else kind


@pytest.mark.parametrize(
    ("line", "when", "schedule"),
    [
        ("tues 3, whom do I owe", "Every Tuesday at 03:00", "every Tue, 15:00"),
        ("whom do I owe, tues half four", "Every Tuesday at 16:30", "every Tue, 16:30"),
        ("whom do I owe, tues half four", "Every Tuesday at 16:00", None),
        ("whom do I owe, tues at noon", "Every Wednesday at 12:00", "every Tue, 12:00"),
        ("whom do I owe, 0530 and 1730", "Every day at 05:30 and 17:30", "every day, 05:30, 17:30"),
        ("whom do I owe, all days bar Sunday", "Every weekday", None),
        ("whom do I owe, weekly", "Every day", None),
        ("whom do I owe, monthly", "Every Monday", None),
        ("whom do I owe, monthly", "On the last day of each month", "the 1st day of each month, 08:00"),
    ],
)
def test_what_a_line_leaves_open_is_the_default_and_what_it_says_holds(read, line, when, schedule):
    checklist = read(f"- {line}", Kind="task", Line="routine", When=when, Job="owed")
    assert [str(task.schedule) for task in checklist.tasks] == ([schedule] if schedule else [])
    assert bool(checklist.flags) == (not schedule)


@pytest.mark.parametrize(("missing", "absence", "flags"), [(0.001, False, 0), (0.3, False, 1), (0.95, True, 0)])
def test_a_task_reports_absence_only_on_an_answer_of_its_own(read, missing, absence, flags):
    answers = {"Tell me if": {"missing": missing, "arrived": 1 - missing}, "When": "Every evening", "What": "the deeds"}
    checklist = read("- Each evening: did the deeds come?", Kind="task", Job="missing", **answers)
    assert ([task.absence for task in checklist.tasks], len(checklist.flags)) == ([absence], flags)


def test_a_summary_of_some_mail_is_a_list(read):
    answers = {"When": "Every Monday", "Job": {"summary": 0.9, "list": 0.1}, "Only": "receipts"}
    (task,) = read("- a weekly round-up of receipts", Kind="task", Line="routine", **answers).tasks
    assert (task.brief, task.selection.topic) == (False, "receipts")


def test_quiet_hours_and_a_task_in_one_line_are_both_in_force(read):
    def kind(line):
        return "quiet" if "buzz" in line else "task"

    answers = {"Requests": "two", "Hours": "21:30-", "When": "Every day at 19:00", "Job": "summary"}
    checklist = read("- Don't buzz me after 9:30 at night, and give me a rundown at 7", Kind=kind, **answers)
    assert [each.quiet.hours[0] for each in checklist.only(Setting)] == [time(21, 30)]
    assert [(task.brief, task.schedule.times) for task in checklist.tasks] == [(True, (time(7),))]


def test_the_unwanted_mail_is_not_its_own_exception(read):
    checklist = read("- Surveys and polls → bin", Kind="ignore", Unwanted="polls", Exception="Surveys and polls")
    assert [(rule.ignore, rule.exception) for rule in checklist.rules] == [(True, "")]


@pytest.mark.parametrize(("answer", "exceptions"), [("wanted", ["refunds", ""]), ("unwanted", [])])
def test_an_exception_that_may_be_the_unwanted_mail_is_flagged(read, answer, exceptions):
    answers = {"Kind": "ignore", "Unwanted": "the shop", "Exception": "refunds", "That email is": answer}
    checklist = read("- Nothing from the shop what with refunds", **answers)
    assert ([rule.exception for rule in checklist.rules], bool(checklist.flags)) == (exceptions, not exceptions)


def test_the_reading_shows_its_progress(home):
    home.checklist.write_text("- Tell me about bills\n- Parcels, I suppose")
    shown = []
    load_checklist(home, Config(), model=FormModel({}), show=lambda _, *count: shown.append(count))
    assert shown == [(0, 2), (1, 2)]


def test_an_ignore_is_not_read_apart_from_its_details():
    (rule,) = parse_checklist("- Ignore newsletters\n  - other than the bee club's").rules
    assert "bee club" in rule.topic


def test_no_two_choices_start_alike():
    for choices in (each for form in FORMS.values() for each in form.get("choices", {}).values()):
        assert len({choice[:2] for choice in choices}) == len(choices), choices


@pytest.mark.parametrize("rest", ["subject:sale", "has:attachment"])
def test_a_never_is_no_wider_than_the_conditions_in_its_line(read, rest):
    answers = {"Kind": "ignore", "From": "shop.example", "About": "none", "Decides": "sender"}
    checklist = read(f"- Mute from:shop.example {rest}", **answers, Unwanted=f"from:shop.example {rest}")
    assert not checklist.exact_for(make_mail(sender="a@shop.example"), None)


def test_a_wish_under_an_ignore_heading_is_not_silenced(read):
    checklist = read("## Noise\n- I do want the bee club's", Kind={"ignore": 0.9, "both": 0.1}, Stance="tell")
    assert [rule.ignore for rule in checklist.rules] == [False] and checklist.flags


PIECES = (
    "Ignore|Tell me about|Dana|a@b.example|unless|,|.|or|22:00|25:99|7|0|99999|days|weekends|until|31 February|work"
)
PIECES += "|Every|Monday|Every day|none|all|contacts|土日|時|ただし|は除く|(|-|:|from:|3 days|10m|\n## |\n- "
SOUP = st.lists(st.sampled_from(PIECES.split("|")), max_size=7).map(" ".join)


@given(SOUP, st.randoms(use_true_random=False))
def test_no_answer_of_any_model_stops_the_file_or_loses_a_line(tmp_path_factory, text, random):
    def written(*_):
        return " ".join(random.sample(PIECES.split("|"), random.randint(0, 3)))

    def scores(_, options):
        return [-random.choice([0, 1, 9, 9, 9]) for _ in options]

    text, owner = f"- x {text} x", Owner(Home(tmp_path_factory.getbasetemp()))
    checklist = parse_checklist(text, owner, Answers(None, owner.today, ScriptedModel(written, scores)))
    firsts = {line.text: line.number for line in reversed(lines_in(text))}  # a repeated line is one entry
    assert {row.entry.line for row in rows(checklist, owner.config)} >= set(firsts.values())


@pytest.mark.parametrize(("sender", "wrote"), [("dana@work.example", True), ("not.dana@work.example", False)])
def test_a_persons_address_is_matched_whole(sender, wrote):
    assert Person("Dana", noted=("dana@work.example",)).wrote(make_mail(sender=sender)) is wrote
