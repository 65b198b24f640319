"""The ideas that every package takes from `text`."""

from datetime import date

import pytest

from kotonia.text import passages
from kotonia.text.dates.periods import PERIODS, find_period, period_days
from kotonia.text.folding import fold, narrow, unaccented
from kotonia.text.grounding import is_borne_out
from kotonia.text.links import unknown_contacts
from kotonia.text.sentences import is_japanese
from kotonia.text.words import indexed, key_stems, stems

TODAY = date(2026, 12, 2)  # a Wednesday
MAIL = "The water bill is £40. Call 020 7946 0011 or see https://water.example/pay by 2026-12-09."


def test_folding():
    assert fold(" ＳTRAßE  ｶﾞｽ ①1月 it’s") == "strasse ガス (1)1月 it's"
    assert narrow("ＡＢ　１①") == "AB 1①"
    assert unaccented("Café ガス") == "Cafe ガス"


def test_the_index_keeps_a_circled_number_apart_and_spells_as_stored_ones_do():
    assert indexed("①1月 Straße").split()[:3] == ["(1)1", "月", "straße"]


def test_stems():
    assert key_stems("What are the cafés' opening hours?") == stems("cafe open hour")
    assert key_stems("電気料金は") <= stems("今月の電気料金のご請求")


@pytest.mark.parametrize(
    ("text", "japanese"),
    [("Dmitriは？", True), ("請求" * 50 + "のおしらせ", True), ("ツ " + "a shrug in English " * 3, False), ("", False)],
)
def test_language(text, japanese):
    assert is_japanese(text) == japanese


@pytest.mark.parametrize("name", PERIODS)
def test_chat_and_tasks_agree_on_a_period(name):
    assert find_period(f"mail of {name}", TODAY, back=True) == period_days(name, TODAY)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("this week", "2026-11-30", "2026-12-06"),
        ("再来週の予定", "2026-12-14", "2026-12-20"),
        ("先月", "2026-11-01", "2026-11-30"),
        ("over the weekend", "2026-11-28", "2026-11-29"),
        ("since the 20th", "2026-11-20", "2026-12-02"),
        ("since last week", "2026-11-23", "2026-12-02"),
    ],
)
def test_periods(words, first, last):
    assert tuple(map(str, find_period(words, TODAY, back=True))) == (first, last)


def test_the_best_passages_that_fit_come_in_the_order_of_the_text():
    found = passages.split(
        "The boiler is old. The rent is due. The roof is new. The rent for the boiler room rose.", 80
    )
    order = passages.ranked(passages.relevance("boiler rent", [stems(each) for each in found]))
    assert passages.within(55, found, order, passages.size) == [found[0], found[3]]


def test_a_link_or_number_that_the_source_lacks_is_named():
    assert not unknown_contacts("Call 020-7946-0011 or see water.example/pay by 2026-12-01.", MAIL)
    invented = "Call ０２０ 7946 0999, see https://water.example/other or evil.example"
    assert unknown_contacts(invented, MAIL) == ["https://water.example/other", "evil.example", "020 7946 0999"]


@pytest.mark.parametrize(
    ("claim", "how", "holds"),
    [
        ("The water bill is £40.", {"new_words": 0}, True),
        ("The water bill is £400.", {}, False),
        ("The water bill is overdue.", {"new_words": 0}, False),
        ("水道の請求は40ポンドとなっています。", {"new_words": 0}, True),
        ("Ask Dana about the bill.", {}, False),
        ("Ask Dana about the bill.", {"known": "Dana"}, True),
        ("Pay at evil.example.", {"known": "evil.example"}, False),
    ],
)
def test_grounding(claim, how, holds):
    assert is_borne_out(claim, MAIL, TODAY, **how) == holds
