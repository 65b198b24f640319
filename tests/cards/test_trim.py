import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.cards.trim import own_words
from kotonia.mail.mime import parse, parse_file
from kotonia.text.extraction import MAX_TEXT
from kotonia.trust import Untrusted
from testkit.factories import NOW, eml, make_mail

CASES = Path(__file__).parent / "cases"
SAM, NORA, BANK = "Sam Reed <sam@home.example>", "Nora Quill <nora@friend.example>", "Bank <pay@bank.example>"
OLD = "The deposit of $600 is due. Could you confirm?"
FORMS = [
    "On Tue, 1 Dec 2026, {who} wrote:\n> {old}",
    "On Tue, 1 Dec 2026 at 09:00, Mx\n{who} wrote:\n\n> {old}",
    "> On 1 Dec 2026, at 09:00, {who} wrote:\n>\n> {old}",
    "Am 01.12.2026 um 09:00 schrieb {who}:\n\n{old}",
    "2026年12月1日(火) 9:00 {who}:\n＞ {old}",
    "2026/12/01 9:00、{who}のメール:\n\n> {old}",
    "-----Original Message-----\nFrom: {who}\nSent: 1 December 2026\nTo: {nora}\nSubject: Deposit\n\n{old}",
    "________\nVon: {who}\nGesendet: 1. Dezember 2026 09:00\nAn: Nora Quill\nBetreff: Deposit\n\n{old}",
    "Subject: Deposit\nTo: {nora}\nDate: 1 Dec 2026\nFrom: {who}\n\n{old}",
    "差出人: {who}\n送信日時: 2026年12月1日 9:00\n宛先: {nora}\n件名: Deposit\n\n{old}",
    "> From: {who}\n> Date: 1 Dec 2026\n> To: {nora}\n>\n> {old}",
]


def read(text, subject="Re: Deposit", to=("sam@home.example",), **fields):
    fields |= {"sender": "nora@friend.example", "sender_name": "Nora Quill", "recipients": tuple(map(Untrusted, to))}
    return own_words(make_mail(subject, text, **fields)).text.raw


def quoting(form, who=SAM, old=OLD, top="All settled."):
    old = old.replace("\n", "\n" + form.rpartition("\n")[2].removesuffix("{old}"))
    return f"{top}\n\n{form.format(who=who, nora=NORA, old=old)}"


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("forward-lost", "£186.00"),
        ("forward-due-missing", "16 December"),
        ("label-lines-cut", "refund"),
        ("blockquote-lost", "flooded"),
        ("footer-word-drops-sentence", "hospital"),
        ("inline-answers-lost", "FITTER"),
        ("wrote-line-cuts", "court"),
        ("winmail-not-read", "$480"),
    ],
)
def test_the_point_of_a_mail_stays(name, point):
    assert point in own_words(parse_file(CASES / f"{name}.eml")).text.raw


def test_what_was_set_aside_is_noted():
    trimmed = own_words(parse_file(CASES / "history-kept.eml"))
    assert trimmed.text.raw == "Got it, thanks. All settled."
    assert trimmed.notes == ("set aside 185 characters of quoted history",)


@pytest.mark.parametrize("subject", ["Re: Deposit", "[EXTERNAL] AW: Deposit", "返信：Deposit", "Re: Fwd: Deposit"])
@pytest.mark.parametrize("form", FORMS)
def test_history_goes(form, subject):
    assert read(quoting(form), subject) == "All settled."


@pytest.mark.parametrize("subject", ["Fwd: Deposit", "WG: Deposit", "転送: Deposit", "Deposit", "Re: Deposit"])
@pytest.mark.parametrize("who", [BANK, NORA])
@pytest.mark.parametrize("form", FORMS)
def test_a_forward_or_a_chaser_keeps_what_it_quotes(form, who, subject):
    assert OLD in read(quoting(form, who), subject, references=(Untrusted("<1@a>"),))


@pytest.mark.parametrize(
    "old",
    [
        "Start on the 7th. NO, FITTER HAS CANCELLED",
        "Start on the 7th. [NQ] The fitter cancelled.",
        "Start on the 7th.\nNora: the fitter cancelled.",
        "Can you start on the 7th? No, the fitter cancelled.",
        "Is it the 7th?\nNo.\nSame price?\nYes.",
        "7日に始められますか。\n職人の都合がつきません。",
    ],
)
@pytest.mark.parametrize("form", FORMS)
def test_answers_typed_into_the_quote_stay(form, old):
    assert old.rpartition("\n")[2] in read(quoting(form, old=old, top="See below."))


@pytest.mark.parametrize(
    "text",
    [
        "> When?\nFriday.\n> Where?\nHere.",
        "> Only a quote.",
        "The solicitor says:\n\n> Remove the fence.",
        "The lease has this\n\n> No pets.\n\nSo the dog must go.",
        "Here is the agenda for 10:00:\n> Dismissals",
        "On 27 November 2026 at 10:15, Mr Hale wrote:\n\nRemove the fence.\n\nCall me.",
        "Your trip changed.\n\nFrom: London\nTo: Paris\nDate: 9 December 2026 10:00\n\nIt is cancelled.",
        "An update.\n\nFrom: sam@home.example\nDate: 1 Dec 2026\nSubject: Deposit\n\nYour claim was refused.",
        "Card ending 1234  100\n\nUnsubscribe me, or I will sue.",
    ],
)
def test_what_is_not_history_stays_even_in_a_reply(text):
    assert read(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"On 1 Dec 2026, {SAM} wrote:\n> {OLD}\n\nI cannot pay.", "I cannot pay."),
        (f"> When?\nFriday.\n> {OLD}", "> When?\nFriday."),
        (f"Paid.\n\nOn Jan 4, Dana wrote:\n> {OLD}", "Paid."),
        (f"Paid.\nAccounts, N. Quill\n> {OLD}\nPrivate", "Paid.\nAccounts, N. Quill\nPrivate"),
        (f"Paid.\nNora\n\n> {OLD}\n\nQuill Ltd", "Paid.\nNora\n\nQuill Ltd"),
        (f"Paid.\n\nFrom: Sam Reed\nSent: 1 Dec 2026\nTo: Nora Quill\nSubject: Deposit\n\n{OLD}", "Paid."),
        ("Pay (https://pay.example/t/93fe?u=1), now.\n--------\nTea.......$4", "Pay (pay.example), now.\nTea...$4"),
        ("https://pay.example/aから明日までに", "pay.exampleから明日までに"),
    ],
)
def test_only_the_redundant_part_goes(text, expected):
    assert read(text) == expected


def test_only_the_first_prefix_makes_a_reply():
    assert OLD in read(f"For you.\n\n> {OLD}", "WG: Re: Deposit")


def test_a_bounce_keeps_the_mail_that_bounced():
    assert OLD in read(quoting(FORMS[6]), "Undeliverable: Deposit", automatic=True)


def test_someone_just_added_has_not_seen_the_history():
    assert OLD in read(quoting(FORMS[0], top="Adding Kim."), to=("sam@home.example", "kim@home.example"))


@pytest.mark.parametrize("mark", ["[Attachment: a.pdf]", "[Attached message]", "[Cancelled event]"])
def test_an_attachment_after_the_history_stays(mark):
    assert read(f"{quoting(FORMS[6])}\n\n{mark}\n> Total $90") == f"All settled.\n\n{mark}\n> Total $90"


PIECES = [
    "> ",
    "\n",
    " ",
    "a",
    "A ",
    "a: b\n",
    "1, A:\n",
    "a@",
    "a.",
    "-",
    "?",
    "https://a/",
    "2026 <a:\n",
    "[",
    "> a\nb\n",
]


@pytest.mark.parametrize("piece", PIECES)
@pytest.mark.parametrize("start", ["", quoting(FORMS[6])])
def test_hostile_text_is_quick(start, piece):
    began = time.process_time()
    read(start + piece * (MAX_TEXT // len(piece)) + ":", "Re: " + piece * 300)
    assert time.process_time() - began < 2


@given(st.lists(st.sampled_from([*PIECES, *map(quoting, FORMS)]) | st.text()).map("".join))
def test_some_text_always_stays(text):
    assert bool(read(text)) == bool(text.strip())


@pytest.mark.parametrize("mark", ["> ", ""])
@pytest.mark.parametrize(
    "head",
    [
        "On Mon, 30 Nov 2026 at 09:14, Samuel Reed of The Long Company\nName Limited <sam@home.example>\nwrote:",
        "On Nov 30, 2026, at 9:14 AM, Sam Reed\nwrote:",
        "On Mon, Nov 30, 2026 at 9:14 a.m.\nSam Reed <sam@home.example> wrote:",
        "On Mon, Nov 30, 2026 at 9:14 AM Sam Reed <\nsam@home.example\n> wrote:",
        "On 30 Nov 2026, at\n09:14, Sam Reed <sam@home.example> wrote:",
    ],
)
def test_history_is_set_aside_wherever_its_first_line_is_wrapped(head, mark):
    mark = mark if "@" in head else "> "  # with neither, nothing shows whose words follow
    body = f"Thanks, got it.\n{head}\n\n{mark}Please send the form by 15 December.\n{mark}Sam"
    assert own_words(parse(eml("Re: Form", body, References="<a@b>"), NOW)).text.raw == "Thanks, got it."


def test_a_japanese_opening_that_names_the_sender_is_no_signature():
    top = "いつもお世話になっております。Quillです。\n" + "お見積もりの内容をご説明いたします。" * 20
    old = "見ていただけますか。\n予算は20万円くらいです。\n12日は家におります。"
    assert read(quoting(FORMS[5], old=old, top=top)) == top
