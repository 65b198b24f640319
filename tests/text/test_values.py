from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.text.dates import due_date
from kotonia.text.values import unsupported

TODAY = date(2026, 12, 1)  # a Tuesday
BILL = "From: Zoë <billing@maplecourt.example>\n"
BILL += "Invoice 1042 for £1,250.00 is due on 15/12/2026 at 17:00. Two left."


@pytest.mark.parametrize(
    ("claim", "source", "lacking"),
    [
        ("Maple Court wants £1250 by December 15th, 5pm.", BILL, []),
        ("Payment of 1,250 pounds for invoice 1042 is due Tuesday 15 Dec; Zoe has 2 left.", BILL, []),
        ("Pay $1,250.00.", BILL, ["$1,250.00"]),
        ("Pay £1,205.", BILL, ["£1,205"]),
        ("Pay in dollars.", BILL, ["$"]),
        ("Due 16 December.", BILL, ["16 December"]),
        ("Due December 15, 2023.", BILL, ["December 15, 2023"]),
        ("Due Friday 15 December.", BILL, ["Friday 15 December"]),
        ("Due tomorrow at 3pm.", BILL, ["tomorrow", "3pm"]),
        ("Due in January.", BILL, ["January"]),
        ("Invoice 1043 has three items.", BILL, ["1043", "three"]),
        ("John asks you to pay Acme.", BILL, ["John", "Acme"]),
        ("Someone asks you to pay. Reminder: it is due in December.", BILL, []),
        ("¥30,000 is due on 10 January 2027.", "令和９年１月１０日までに３万円", []),
        ("12月31日までに30000円", "月末までに３万円をお支払いください", []),
        ("3千円", "３万円", ["3千円"]),
        ("アマゾンから田中さんへのメール", "楽天から佐藤様へ", ["アマゾン", "田中"]),
        ("Sarah needs it. Processing failed.", "Tom needs it", ["Sarah"]),
        ("Due next week, not this month.", "Due tomorrow", ["next week"]),
        ("From 11 December at 2pm.", "11-13 December, 2-3pm", []),
        ("Pay £42.10, not £1042.", "Invoice 1042. Total (£): 42.10", ["£1042"]),
        ("The fee is 20.", "The fee is $84.20", ["20"]),
        ("€1,234.56", "1.234,56 €", []),
        ("$80", "A$80", []),
        ("US$80", "A$80", ["US$80"]),
        ("Reply by 11 December.", "Reply by next Friday.", []),
        ("Pay by 15 December.", "Pay within 14 days.", []),
        ("Pay within 30 days.", "Pay within 14 days.", ["within 30 days"]),
        ("Due 03/04/2027.", "Due 03/04/2027", []),
        ("Due 4 March.", "Due 03/04/2027", ["4 March"]),
        ("Due 3 April.", "£5 due 03/04/2027", []),
    ],
)
def test_facts_are_compared_as_values(claim, source, lacking):
    assert unsupported(claim, source, TODAY) == lacking


PIECES = [
    *[
        "0",
        "1",
        "9",
        "31",
        "99",
        "2027",
        ",",
        ".",
        "/",
        "-",
        ":",
        "$",
        "€",
        "円",
        "万",
        "千",
        "十",
        "〇",
        "年",
        "月",
        "日",
        "末",
        "時",
        "後",
        "以内",
        "令和",
        "営業",
    ],
    " ",
    "\n",
]
PIECES += [
    "May ",
    "in ",
    "days",
    " month",
    "next ",
    "Friday",
    "pm",
    "due ",
    "the ",
    "th",
    "k",
    "one",
    "business ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.dates())
def test_any_text_supports_itself_and_nothing_raises(text, today):
    assert unsupported(text, text, today) == []
    due_date(text, today)


def test_a_circled_number_does_not_join_the_value_after_it():
    source = "①1月30日 ②5,000円"
    assert unsupported("1月30日に5,000円", source, TODAY) == []
    assert unsupported("11月30日に25,000円", source, TODAY) == ["25,000円", "11月30日"]
