"""The path that an owner's mail takes, with real answers."""

import re
from datetime import date
from pathlib import Path

import pytest

from kotonia.checklist import parse_checklist
from kotonia.home import bundled
from kotonia.home.config import Config
from kotonia.mail.mime import parse, parse_file
from kotonia.ops import evaluate, scratch_run, self_check
from kotonia.research.question import split_subjects
from kotonia.triage.judge import Case, Judge
from testkit import checklist_labels
from testkit.factories import NOW, eml

CASES = Path(__file__).parents[1] / "cards" / "cases"


@pytest.fixture
def judge(granite, home):
    def make(checklist="- Tell me about invoices over €300.", zone="UTC"):
        return Judge(granite, home, Config(timezone=zone), parse_checklist(checklist))

    return make


@pytest.mark.parametrize(
    ("name", "due"),
    [
        ("history-kept", None),
        ("forward-due-missing", date(2026, 12, 16)),
        ("due-in-table", date(2026, 12, 26)),
        ("due-from-invoice-date", date(2026, 12, 15)),
        ("due-moved", date(2026, 12, 8)),
    ],
)
def test_the_due_date_is_right_with_a_card_and_before_one(judge, name, due):
    mail = parse_file(CASES / f"{name}.eml")
    assert judge().card(Case(mail)).due == due
    assert judge("- Always tell me about mail from:*").by_code(Case(mail)).due == due


@pytest.mark.parametrize(
    ("body", "due"),
    [
        ("For the visit of 25 November, please pay $90 within 14 days of the date of this email.", date(2026, 12, 15)),
        ("Invoice dated 27 November: $90. Our terms are 14 days from the invoice date.", date(2026, 12, 11)),
        ("Please send me your price no later than Friday week (the 11th).", date(2026, 12, 11)),
        ("Your share is $90. Please let us have it by the first of January.", date(2027, 1, 1)),
    ],
)
def test_a_due_date_in_words(judge, body, due):
    assert judge().card(Case(parse(eml("Your account", body), NOW))).due == due


@pytest.mark.parametrize(
    ("line", "binds"),
    [
        ("Bills over $300 that I have to go and pay myself", True),
        ("自分で支払いの手続きをしないといけない請求で、2万円以上のもの", True),
        ("invoices over $300, and failed payments", False),
        ("bills that are overdue or over $300", False),
        ("5万円以上の請求と、督促", False),
    ],
)
def test_an_amount_is_checked_by_code_if_it_binds_the_whole_line(granite, home, line, binds):
    home.checklist.write_text(f"- {line}\n")
    assert any(rule.limit for rule in evaluate.read_checklist(home, Config(), granite).rules) == binds


def test_the_last_of_a_list_is_not_turned_into_an_alert(granite, home):
    home.checklist.write_text("- メルマガ、セールや広告、ポイントのお知らせ、支払い済みの領収書は無視\n")
    checklist = evaluate.read_checklist(home, Config(), granite)
    assert checklist.flags and all(rule.ignore for rule in checklist.rules)


def test_what_an_ignore_line_spares_does_not_bring_back_the_rest(judge):
    line = "- Ignore receipts and renewals unless the price is changing"
    same = eml("Your receipt", "Your plan has renewed, and we charged the usual $12.00 to your card. Thank you!")
    dearer = eml("Your receipt", "We charged $12.00 to your card. From 1 February your plan will cost $15.00.")
    assert [judge(line).judge(parse(each, NOW)).alert for each in (same, dearer)] == [False, True]


def test_a_last_sentence_that_silences_does_not_silence_the_one_before(granite, home):
    home.checklist.write_text("- Friends only if they need an answer. Lyle's ride reports can wait.\n")
    checklist = evaluate.read_checklist(home, Config(), granite)
    assert checklist.entries and not any(rule.ignore and "Friends" in rule.topic for rule in checklist.rules)


def test_a_further_topic_is_not_taken_for_an_exception(granite, home):
    home.checklist.write_text("- Clients changing a headcount, a time or a menu, and anything at all about allergies\n")
    (rule,) = evaluate.read_checklist(home, Config(), granite).rules
    assert "allergies" in rule.topic and not rule.exception


def test_a_second_sentence_in_japanese_is_an_exception_too(granite, home):
    home.checklist.write_text(
        "- 自分で払いに行く（振り込む）必要がある請求で、3万円以上のもの。引き落としやカード払いは不要\n"
    )
    (rule,) = evaluate.read_checklist(home, Config(), granite).rules
    assert (rule.exception, rule.limit.low) == ("引き落としやカード払い", 30000)


@pytest.mark.parametrize(
    ("line", "always"),
    [
        (
            "Mail from Dana Pryce, our examiner, if it concerns the accounts. (She also sends a great many jokes.)",
            False,
        ),
        ("My daughter Dana, when she is asking us to have the grandchildren or changing the arrangements.", False),
        ("anything Dana writes me herself (she has my good bass)", True),
        ("Whenever my sister Dana writes to me herself, whatever it's about.", True),
        ("Anything from Dana at Mum's care home, always.", True),
    ],
)
def test_a_person_with_a_topic_is_no_always_rule(granite, home, line, always):
    (home.root / "USER.md").write_text("- Dana Pryce is dana@pryce.example\n")
    home.checklist.write_text(f"- {line}\n")
    checklist = evaluate.read_checklist(home, Config(), granite)
    assert (len(checklist.exact), len(checklist.rules)) == (always, not always)


@pytest.mark.parametrize("lead", ["Bills", "Tell me about bills"])
def test_an_exception_to_an_exception_silences_nothing(granite, home, lead):
    home.checklist.write_text(f"- {lead} that I pay myself. Direct debits don't matter unless one bounces.\n")
    checklist = evaluate.read_checklist(home, Config(), granite)
    assert checklist.flags and [(rule.ignore, rule.exception) for rule in checklist.rules] == [(False, "")]


@pytest.mark.parametrize(
    ("body", "amount"),
    [
        ("Here is my invoice for the shelves: £400.00 plus VAT of £80.00, which makes £480.00. Please pay soon.", 480),
        ("The job came to £480.00. Less your deposit of £80.00, the balance to pay is £400.00.", 400),
    ],
)
def test_the_sum_to_pay_is_the_last_step_of_the_arithmetic(judge, body, amount):
    assert judge().card(Case(parse(eml("Invoice 12", body), NOW))).amount.value == amount


@pytest.mark.parametrize(
    ("subject", "body", "owed"),
    [
        (
            "自治会だより",
            "年末の清掃は12月13日です。なお、後期の会費3,000円は12月20日までに班長へお届けください。",
            True,
        ),
        ("ご入金ありがとうございました", "11月分の月謝8,800円のご入金を確認いたしました。", False),
        ("Your plan has renewed", "We charged $96.00 to your card. Your plan now runs until 1 March 2027.", False),
    ],
)
def test_a_sum_is_owed_or_not_whatever_the_card_says(judge, subject, body, owed):
    mail = parse(eml(subject, body), NOW)
    assert bool(judge().card(Case(mail)).of("owed")) == owed


def test_an_amount_in_groups_meets_its_rule(judge):
    verdict = judge().judge(parse_file(CASES / "amount-space-groups.eml"))
    assert (verdict.alert, verdict.card.amount.value) == (True, 1250)


@pytest.mark.parametrize("rule", ["Tell me about meeting invitations.", "Always tell me about mail from:*"])
def test_an_invitation_gives_its_time_in_the_owners_zone(judge, rule):
    verdict = judge(f"- {rule}", "America/Los_Angeles").judge(parse_file(CASES / "invitation-time-zone.eml"))
    assert re.search("12-09 17:00", verdict.summary.raw)


@pytest.mark.parametrize(
    ("subject", "body", "event"),
    [
        ("Your tickets", "Your train to York leaves on 9 December at 08:12, and arrives at 10:05.", "12-09 08:12"),
        ("ご予約の確認", "12月3日（木）14時に診察のご予約を承りました。", "12-03 14:00"),
        ("Boiler service", "Our engineer will visit you on 10 December. Please confirm by 4 December.", "12-10 00:00"),
        ("Slides", "Could you send me your slides by 17:00 on Friday?", None),
    ],
)
def test_an_event_in_plain_mail(judge, subject, body, event):
    found = judge().card(Case(parse(eml(subject, body), NOW))).of("event")
    assert [f"{each.start:%m-%d %H:%M}" for each in found] == ([event] if event else [])


def test_the_self_check_passes(granite):
    assert "were right" in self_check.run(granite)


def test_the_demo(granite):
    alerted = {
        file.name[:2]: verdict for file, (_, verdict) in scratch_run.demo(granite).judged.items() if verdict.alert
    }
    assert list(alerted) == ["01", "03", "05", "08"]
    assert [(each.type, each.due) for each in alerted["05"].card.duties] == [("owed", date(2026, 12, 21))]
    assert [(each.type, each.due) for each in alerted["03"].card.duties] == [("ask", date(2026, 12, 3))]


def test_most_wanted_tuning_mail_is_found_and_little_else(granite, home):
    folders = evaluate.labelled_folders(bundled("eval") / "tuning")
    results = [result for folder in folders for result in evaluate.evaluate(folder, home, Config(), granite)]
    english, japanese = (row for row in evaluate.figures(results) if row["checklist"] == "all")
    for row in (english, japanese):
        assert row["recall"] >= 0.85 and row["false_rate"] <= 0.1
        assert row["due_right"] >= 0.6 * row["due_dates"]


def read_as(folder, model):
    return {text: outcome for text, _, outcome in checklist_labels.outcomes(folder, model)}


def test_each_line_that_an_owner_typed_is_right_or_flagged(granite):
    outcomes = read_as(checklist_labels.DATA / "tuning" / "owner-lines", granite)
    assert set(outcomes.values()) <= {"right", "flagged"}
    assert list(outcomes.values()).count("right") >= 0.9 * len(outcomes)


def test_the_details_of_a_line_are_mostly_right_and_never_turned_round(granite):
    outcomes = list(read_as(checklist_labels.DATA / "tuning" / "details", granite).values())
    assert "inverted" not in outcomes and outcomes.count("right") >= 0.8 * len(outcomes)


def test_wordings_that_the_release_read_by_pattern_mean_the_same(granite):
    assert set(read_as(checklist_labels.DATA / "tuning" / "released-wordings", granite).values()) == {"right"}


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Look up upcoming appearances by X, Y and Z.", ["X", "Y", "Z"]),
        ("talks by Ada Byron, Bo Chen, and Cy van Dole in London", ["Ada Byron", "Bo Chen", "Cy van Dole"]),
        ("search for news about Acme and Bank of Leeds", ["Acme", "Bank of Leeds"]),
        ("gigs by ada byron, bo chen and cy", ["ada byron", "bo chen", "cy"]),
        ("gigs by Ada and the Looms", ["Ada and the Looms"]),
        ('gigs by "Salt and Light", Bo and Cy', ["Salt and Light", "Bo", "Cy"]),
        ("Look up Ada Byron, Bo Chen and Cy Dole", ["Ada Byron", "Bo Chen", "Cy Dole"]),
        ("When are Ada Byron and Bo Chen speaking next?", ["Ada Byron", "Bo Chen"]),
        ("Ada Byron's and Bo Chen's upcoming talks", ["Ada Byron", "Bo Chen"]),
        ("山田太郎、佐藤花子と鈴木一郎さんの今後の出演予定を調べて", ["山田太郎", "佐藤花子", "鈴木一郎"]),
        ("「ゆずと蜜柑」「織」のライブ予定", ["ゆずと蜜柑", "織"]),
        ("What is the difference between Rust and Go?", [None]),
        ("pros and cons of heat pumps", [None]),
        ("weather for Paris, France", [None]),
        ("events on March 3, 2027", [None]),
    ],
)
def test_the_names_in_a_research_question(granite, question, names):
    subjects = split_subjects(question, granite, NOW.date())
    assert [subject.name for subject in subjects] == names
    assert all(other not in subjects[0].question for other in names[1:])
