import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.triage.trim import BUDGET, own_words, trim
from tests.factories import make_mail


def count(text):
    return len(text) // 4 + 1


@pytest.mark.parametrize(
    "rest",
    [
        "On Tue, 1 Dec 2026, Sam <sam@home.example> wrote:\n> Can you pay?",
        "On Tue, 1 Dec 2026, Sam wrote:\n\nCan you pay?",
        "-----Original Message-----\nCan you pay?",
        "From: Sam\nSent: Tuesday\n\nCan you pay?",
        "2026年12月1日(火) 9:00 Sam <sam@home.example>:\n> 払えますか",
        "You received this because you joined. Unsubscribe at https://x.example/u?id=1",
    ],
)
def test_history_and_footers_go(rest):
    assert own_words(make_mail("Re: rent", f"All paid.\n\n{rest}")).raw == "All paid."


def test_answers_between_quotes_stay():
    assert own_words(make_mail(text="> When?\nFriday.\n> Where?\nHere.")).raw == "Friday.\nHere."


def test_a_forward_keeps_what_it_forwards():
    assert "Pay $40" in own_words(make_mail("Fwd: bill", "FYI\n-----Original Message-----\nPay $40.")).raw


def test_an_attachment_after_the_history_stays():
    text = "See attached.\n-----Original Message-----\nOld.\n[Attachment: a.pdf]\nTotal $90"
    assert own_words(make_mail(text=text)).raw == "See attached.\n[Attachment: a.pdf]\nTotal $90"


def test_a_link_is_cut_to_its_host():
    assert own_words(make_mail(text="Pay at https://pay.example/t/93fe?u=1 now")).raw == "Pay at pay.example now"


def test_a_long_mail_keeps_its_start_and_its_asks():
    story = [f"The walk went on past field number {number}." for number in range(400)]
    story[200] = "Could you send the keys?"
    trimmed = trim(make_mail(text=" ".join(["Dear Sam.", *story, "Lend me the van on Friday.", "Ada"])), count)
    assert all(part in trimmed.text.raw for part in ("Dear Sam.", "send the keys?", "the van on Friday."))
    assert "for length" in trimmed.notes[-1]


@given(st.lists(st.sampled_from(["> ", "\n", "On 1 wrote:", "。", "https://", "word " * 90]) | st.text()))
def test_any_text_fits_the_budget(parts):
    assert count(trim(make_mail(text="".join(parts)), count).text.raw) <= BUDGET * 1.2
