import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.checklist import parse_checklist
from kotonia.checklist.load import load_checklist
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.home.markdown import list_items, with_item
from kotonia.trust import Untrusted, defang
from testkit.factories import make_mail


def read(*items):
    return parse_checklist("\n".join(f"- {item}" for item in items))


def test_a_line_may_be_pasted_as_it_was_printed():
    line = "- Never tell me about mail from:ads@shop.example"
    assert defang(line) != line and parse_checklist(defang(line)) == parse_checklist(line)


def test_the_starter(home):
    checklist = load_checklist(home, Config())
    assert checklist.rules[0].text == "Tell me about bills I have to pay, and payments that failed."
    assert checklist.rules[0].topic == "bills I have to pay, and payments that failed"
    assert [task.scorecard for task in checklist.tasks] == [True]
    assert not (checklist.exact or checklist.problems or checklist.unread)


@pytest.mark.parametrize(
    ("item", "reading"),
    [
        ("Let me know when a client signs.", "a client signs"),
        ("If my landlord writes, tell me.", "my landlord writes"),
        ("Always tell me about bills", "bills"),
        ("Tell me about urgent requests", "urgent requests"),
        ("Tell me about bills that I pay every month", "bills that I pay every month"),
        ("Tell me when no action is needed by me", "no action is needed by me"),
        ("**Urgent:** tell me about outages.", "!outages"),
        ("Wake me for fraud alerts", "!fraud alerts"),
        ("Tell me about outages, even at night", "!outages"),
        ("Don’t bother me with payouts or marketing.", "-payouts or marketing"),
        ("Never tell me about newsletters", "-newsletters"),
        ("Ignore daily digests", "-daily digests"),
        ("Tell me about bills. Ignore receipts.", "bills|-receipts"),
        ("Ignore GitHub unless I'm @mentioned", "-GitHub|GitHub: I'm @mentioned"),
        ("Tell me when help@shop.example gets a complaint", "help@shop.example gets a complaint"),
        ("毎月25日に届く給与明細を知らせてください", "毎月25日に届く給与明細"),
        ("【緊急】サーバー障害を知らせて", "!サーバー障害"),
        ("メルマガは通知不要", "-メルマガ"),
    ],
)
def test_lead_ins(item, reading):
    checklist = read(item)
    assert "|".join("-" * rule.ignore + "!" * rule.urgent + rule.topic for rule in checklist.rules) == reading
    assert not (checklist.exact or checklist.tasks or checklist.problems)


@pytest.mark.parametrize(
    "line",
    [
        "- Leave newsletters out",
        "- 広告は見たくない",
        "- Ignore adverts. I do want the bee club's, though.",
        "- Check help@myshop.example for urgent questions",
        "Anything from my wife should get through.",
    ],
)
def test_any_other_wording_waits_for_the_model(line):
    checklist = parse_checklist(line)
    assert checklist.waiting and "waiting for the model" in checklist.problems[0]
    assert len(checklist.entries) == 1


@pytest.mark.parametrize(
    ("item", "about", "applies", "does_not"),
    [
        ("Tell me about invoices over $300.", "invoices", ["$300.01", "$5 and $900", "none", "£5"], ["$300"]),
        ("3万円以上の請求は知らせて。", "請求", ["30,000円", "$5"], ["２万９千円"]),
        ("Tell me about charges between €10 and €50", "charges", ["50,00 €"], ["€9", "€1.000"]),
        ("Tell me about fees above £50 and below £500", "fees", ["£51"], ["£50", "£500"]),
        ("Ignore receipts under $50", "receipts", ["$49"], ["$50", "none", "£5", "$5 and $900"]),
        ("Tell me about bills over $300, and failures", "bills over $300, and failures", ["$5"], []),
    ],
)
def test_an_amount_limit_never_silences_in_doubt(item, about, applies, does_not):
    (rule,) = read(item).rules
    assert rule.topic == about
    assert [text for text in applies + does_not if rule.applies(make_mail(text=text), None)] == applies


@pytest.mark.parametrize(
    ("conditions", "fields", "matches"),
    [
        ("mail from:*@school.example.", {"sender": "head@school.example"}, True),
        ("from:*@school.example", {"sender": "head@school.example.evil.example"}, False),
        ("from:*@school.example", {"sender": "x@evil.example", "sender_name": "head@school.example"}, False),
        ("from:*@school.example", {"sender": "head@ｓchool.example"}, False),
        ("from:school.example", {"sender": "a@mail.school.example"}, True),
        ("from:school.example", {"sender": "a@preschool.example"}, False),
        ("mail from Ada@Friend.example", {}, True),
        ("from:*@a.example or from:*@friend.example", {}, True),
        ("from:friend.example except subject:hello", {}, False),
        ("account:work list:announce.example", {"list_id": "announce.example"}, True),
        ("account:home list:announce.example", {"list_id": "announce.example"}, False),
        ("account:work list:announce.example", {}, False),
        ('subject:"final notice"', {"subject": "ＦＩＮＡＬ\u200b  Notice!"}, True),
        ('subject:"[urgent] sale"', {"subject": "Sale"}, False),
        ("subject:[urgent]", {"subject": "[URGENT] Down"}, True),
        ("subject:[ops]", {"subject": "oops"}, False),
        ("to:me+bank@home.example", {"recipients": (Untrusted("me+bank@home.example"),)}, True),
    ],
)
def test_conditions(conditions, fields, matches):
    for word in ("Always", "Never"):
        checklist = read(f"{word} tell me about {conditions}")
        (exact,) = checklist.exact
        assert exact.always == (word == "Always")
        assert checklist.exact_for(make_mail(**fields), "Work") == (exact if matches else None)


def test_japanese_exact_rules():
    checklist = read(
        "ｆｒｏｍ：＊＠ｓｃｈｏｏｌ．ｅｘａｍｐｌｅからのメールは必ず知らせて", "件名:セール は通知しないで"
    )
    assert [(e.always, str(e.conditions)) for e in checklist.exact] == [
        (True, "from:*@school.example"),
        (False, "subject:セール"),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_always_beats_never(order):
    items = ["Never tell me about subject:hello", "Always tell me about from:friend.example (urgent)"]
    exact = read(*items[::order]).exact_for(make_mail(), None)
    assert exact.always and exact.urgent


@pytest.mark.parametrize(
    "rest",
    [
        "has:attachment",
        "unless it is a refund",
        "on weekends",
        "to:Alice",
        'subject:"open',
        "subject:weekly report",
        "\n  - except refunds",
    ],
)
def test_a_never_that_cannot_be_enforced_silences_nothing(rest):
    checklist = read(f"Never tell me about from:shop.example {rest}")
    assert not (checklist.exact or checklist.rules)
    assert "line 1" in checklist.problems[0] and "not in force" in checklist.problems[0]


def test_an_always_that_cannot_be_enforced_alerts_on_more():
    checklist = read("Always tell me about from:friend.example has:attachment")
    assert checklist.exact_for(make_mail(), None).always
    assert "has:attachment" in checklist.problems[0]


def test_a_condition_confines_a_model_rule():
    (rule,) = read("Ignore promotions from:shop.example").rules
    assert (rule.topic, rule.ignore) == ("promotions", True)
    assert rule.applies(make_mail(sender="a@shop.example"), None) and not rule.applies(make_mail(), None)


def test_comments_code_and_struck_items_do_not_count():
    checklist = parse_checklist(
        "---\ntags:\n- front matter\n---\n# Tell me about headings\nTell me about prose.\n\n"
        "- Tell me about bills\n  that wrap. <!-- a remark\n- commented out -->\n\n  Ignore its footnote.\n"
        "- ~~Struck out~~\n- 請求の\n  失敗\n＃見出し\n```\n- code\n```\n- [ ]\n<!-- open\n- hidden"
    )
    assert [(rule.line, rule.topic) for rule in checklist.rules] == [
        (6, "prose"),
        (8, "bills that wrap"),
        (12, "its footnote"),
        (14, "請求の失敗"),
    ]
    assert [flag.line for flag in checklist.flags] == [21]


@pytest.mark.parametrize(("end", "flagged"), [("", [2]), ("\n", [2]), ("\n```", []), ("\n```\n", [])])
def test_an_open_code_fence_is_flagged(end, flagged):
    assert [flag.line for flag in parse_checklist(f"- Tell me about bills\n```\n- hidden{end}").flags] == flagged


def test_wrapped_prose_is_one_line():
    text = "Tell me about anything that the council sends me on the subject of the new\nparking zone.\nIgnore polls."
    assert [rule.topic[-16:] for rule in parse_checklist(text).rules] == ["new parking zone", "polls"]


def test_a_japanese_mark_over_other_bullets_is_a_heading():
    checklist = parse_checklist("■無視\n・広告\n\n■緊急\n\n・停電\n\n■請求を知らせて\n■返金を知らせて")
    readings = ["-" * rule.ignore + "!" * rule.urgent + rule.topic for rule in checklist.rules]
    assert readings == ["-広告", "!停電", "!請求", "!返金"]


def test_nested_items():
    checklist = parse_checklist(
        "- Tell me about:\n  - bills\n  - Ignore receipts\n- Ignore:\n\t- surveys\n"
        "- Work\n  - Tell me about outages\n- Urgent:\n  - fraud\n- 無視：\n　・広告\n"
        "- Never tell me about account:work\n  - list:a.example\n- Every Monday at 9:\n  - list unread mail"
    )
    readings = ["-" * rule.ignore + "!" * rule.urgent + rule.topic for rule in checklist.rules]
    assert readings == ["bills", "-receipts", "-surveys", "outages", "!fraud", "-広告"]
    assert [str(exact.conditions) for exact in checklist.exact] == ["account:work and list:a.example"]
    assert [str(task.schedule) for task in checklist.tasks] == ["every Mon, 09:00"]


@pytest.mark.parametrize("form", ["## {}", "{}:", "**{}**", "{}\n---"])
def test_a_heading_governs_its_lines(form):
    sections = {
        "Never": "- notifications@linkedin.example\n- newsletters\n- Tell me about refunds",
        "Urgent": "- yuki@post.example",
        "Daily at 8am": "- list unread mail",
        "Completed": "- [x] Tell me about the visa",
    }
    checklist = parse_checklist("\n\n".join(f"{form.format(name)}\n{items}" for name, items in sections.items()))
    assert [(each.always, each.urgent) for each in checklist.exact] == [(False, False), (True, True)]
    assert [(rule.topic, rule.ignore) for rule in checklist.rules] == [("newsletters", True), ("refunds", False)]
    assert [str(task.schedule) for task in checklist.tasks] == ["every day, 08:00"]
    assert not checklist.flags


@pytest.mark.parametrize(
    "bullet",
    ["* ", "+ ", "・", "• ", "1. ", "2) ", "１．", "(1) ", "① ", "- [ ] ", "- [x] ", "-", "－　", "    - "],
)
def test_bullets(bullet):
    checklist = parse_checklist(f"My rules\n{bullet}Tell me about bills\n{bullet}毎朝８時に、　未読のメールをまとめて")
    assert [rule.text for rule in checklist.rules] == ["Tell me about bills"]
    assert [str(task.schedule) for task in checklist.tasks] == ["every day, 08:00"]


@pytest.mark.parametrize(
    ("schedule", "slots"),
    [
        ("Every morning,", "12-02 08:00, 12-03 08:00"),
        ("Weekdays at 6pm", "12-01 18:00, 12-02 18:00, 12-03 18:00, 12-04 18:00, 12-07 18:00"),
        ("Every evening at 7:", "12-01 19:00"),
        ("Tuesdays at 3,", "12-01 15:00"),
        ("Every morning at 5,", "12-02 05:00"),
        ("Tuesdays at 03:00,", "12-08 03:00"),
        ("毎日6時に、", "12-02 06:00"),
        ("Every Mon, Wed and Fri at 9,", "12-02 09:00, 12-04 09:00, 12-07 09:00"),
        ("Every day except Wednesday at 8 and 6,", "12-01 18:00, 12-03 08:00"),
        ("Every other Friday,", "12-11 08:00, 12-25 08:00"),
        ("On the 1st and 15th of every month,", "12-15 08:00, 01-01 08:00"),
        ("On the 30th of each month,", "12-30 08:00, 01-30 08:00, 02-28 08:00"),
        ("On the last Friday of the month at noon,", "12-25 12:00, 01-29 12:00"),
        ("Every 4 hours from 9am to 5pm,", "12-01 13:00, 12-01 17:00, 12-02 09:00"),
        ("Every year on 3 March,", "03-03 08:00"),
        ("毎月末に、", "12-31 08:00, 01-31 08:00, 02-28 08:00"),
        ("毎週月・木の朝９時半に", "12-03 09:30, 12-07 09:30"),
        ("毎月第2火曜日の午後3時に、", "12-08 15:00, 01-12 15:00"),
        ("毎月最終営業日の17時に、", "12-31 17:00, 01-29 17:00"),
        ("平日の18時に、", "12-01 18:00"),
        ("土日の夜、", "12-05 21:00, 12-06 21:00"),
    ],
)
def test_schedules(schedule, slots):
    (task,) = read(f"{schedule} list unread mail").tasks
    slot = datetime.fromisoformat("2026-12-01 10:00")  # a Tuesday
    for expected in slots.split(", "):
        slot = task.schedule.next(slot)
        assert f"{slot:%m-%d %H:%M}" == expected
        assert task.schedule.latest(slot) == slot
    assert task.instruction == "list unread mail"


@pytest.mark.parametrize(
    "item",
    [
        "Every full moon, list my bills",
        "Every Monday at 25:00, list my bills",
        "Every Monday at 8 EST, list my bills",
        "Every second Friday, list my bills",
        "Every Monday at 8 and Friday at 5, list my bills",
        "Every minute, list my bills",
        "Every 5 minutes, list my bills",
        "Tomorrow at 9, remind me to call",
        "Every Monday",
        "On weekends, ignore work mail",
        "List my unanswered mail",
        "Tell me if no payslip has come by payday",
        "満月のたびに、請求をまとめて",
        "日曜以外の毎朝4時半に、メールをまとめて",
    ],
)
def test_a_schedule_that_code_cannot_read_waits(item):
    checklist = read(item)
    assert not (checklist.tasks or checklist.rules)
    assert checklist.waiting or "nothing to do" in checklist.problems[0]


@pytest.mark.parametrize(
    ("item", "selection"),
    [
        ("Every Monday at 08:00, list the mail that I have not answered.", "unanswered mail"),
        ("Every morning, tell me who is waiting for my reply", "unanswered mail"),
        ("毎朝8時に、今週が期限の請求をまとめて。", "mail, due this week, about: 請求"),
        ("List yesterday's newsletters every day at 7", "mail, from yesterday, about: newsletters"),
        ("Daily: check if any bills over $50 are due today", "mail, due today, over $50, about: bills"),
        (
            "If I haven't answered Ada in 48 hours, tell me",
            "unanswered mail, older than 2 days, about: mail from Ada",
        ),
        ("2日以上返信していないメールがあれば知らせて", "unanswered mail, older than 2 days"),
        ("毎月25日までに給与明細が届かなければ知らせて", "mail, about: 給与明細"),
        ("Every Sunday, tell me how much I spent on bills", "None"),
        ("Every Sunday, look up concerts by Ada and Bo", "None"),
        ("Every Sunday, list my bills and draft a reply", "None"),
    ],
)
def test_what_a_task_selects(item, selection):
    (task,) = read(item).tasks
    assert str(task.selection) == selection


def test_size_limits():
    assert "longer than 1000" in read("a" * 1001).problems[0]
    assert "nested" in parse_checklist("".join("  " * n + f"- level {n}\n" for n in range(50))).problems[0]
    with pytest.raises(ConfigError, match="more than 100 rules"):
        read(*(f"topic {n}" for n in range(101)))
    with pytest.raises(ConfigError, match="200,000"):
        parse_checklist("x" * 200_001)


@pytest.mark.parametrize("text", ["", "- old", "- old\n\n<!-- - no -->\n", "- old\n\nProse.", "- old\n<!-- open"])
def test_an_added_item_is_one_item_and_changes_no_other(text):
    items = list_items(with_item(text, "new\n- <!-- one"))
    assert [item.text for item in items if not item.prose] == ["old"] * bool(text) + ["new - <!- one"]


WORDS = "Every|Monday|at|8|25:00|,|the|last|0|of the month|weeks|except|list|tell me|Never|if|no|by|from:|a@b.c"
WORDS += "|over $3|between|and|毎月|第|9|日|月|曜|時間ごと|に|が届かなければ|教えて"
WORDS += "|\n- |\n  - |:|twice|other|February"


@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=12), st.sampled_from(["", " "]))
def test_any_item_is_read_or_flagged(words, space):
    checklist = read(f"{space.join(words)} x")
    assert checklist.entries


def test_the_rules_command(home, kotonia):
    home.config.write_text('timezone = "Asia/Tokyo"')
    items = [
        "Ignore ads",
        "Never tell me about account:wrok",
        "毎朝8時に、請求をまとめて",
        "Every full moon, list bills",
    ]
    home.checklist.write_text("\n".join(f"- {item}" for item in items))
    records = [json.loads(line) for line in kotonia("rules", "--json").stdout.splitlines()]
    assert [record["kind"] for record in records] == ["ignore", "never", "problem", "task", "problem"]
    assert records[3]["next"].endswith("T08:00:00+09:00")
    assert records[3]["rrule"] == ["FREQ=DAILY;INTERVAL=1;BYHOUR=8;BYMINUTE=0"]
    assert 'no account named "wrok"' in kotonia("rules").stdout
