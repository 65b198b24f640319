import textwrap

import pytest

from kotonia.cards.trim import own_words
from kotonia.text.wrapping import unwrapped
from testkit.factories import make_mail

PROSE = (
    "Thanks for bringing the car in last week. The brakes and the wipers came to 1 265 kr, which we need by 14 January "
    "at the latest, since the workshop is closed for the rest of that month and nobody will read the post."
)


@pytest.mark.parametrize("width", range(62, 81))
def test_no_width_parts_a_sum_or_a_date(width):
    text = own_words(make_mail("Your car", f"Hi Sam,\n\n{textwrap.fill(PROSE, width)}\n\nRegards\nOle")).text.raw
    assert text == f"Hi Sam,\n\n{PROSE}\n\nRegards\nOle"


@pytest.mark.parametrize(
    "rows",
    [
        "Replace the brake pads and both discs on the front axle, parts 900 kr\nReplace both wipers 365 kr",
        "- bring the spare key and the service book with you on the day, too\n- park at the back.",
        "Where: the workshop behind the petrol station on the old harbour road\nWhen: at nine.",
        "> could you have a look at the brakes and the wipers before the winter\n> comes, please.",
    ],
)
def test_rows_lists_forms_and_quotes_keep_their_lines(rows):
    assert unwrapped(f"{textwrap.fill(PROSE, 72)}\n\n{rows}") == f"{PROSE}\n\n{rows}"


def test_a_text_that_was_not_wrapped_is_left_alone():
    text = "Your order from the workshop behind the petrol station has been sent\nThank you."
    assert unwrapped(text) == text
