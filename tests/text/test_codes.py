import pytest

from kotonia.text.codes import MASK, asks_for_codes, codes_in, masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("G-482913 is your verification code.", "G-# is your verification code."),
        ("Use 482 913 to sign in.", "Use # to sign in."),
        ("Your code: ABCD-EFGH", "Your code: #"),
        ("Your PIN is 2027.", "Your PIN is #."),
        ("認証コード：４８２９１３", "認証コード：#"),
        ("Your password expires on 4 May 2027.", None),
        ("Booking code K7QW2M", None),
        ("Log in to pay invoice 1187, of $482913.", None),
    ],
)
def test_a_code_is_masked_and_other_numbers_are_not(text, shown):
    assert masked(text, codes_in(text)) == (shown or text).replace("#", MASK)


@pytest.mark.parametrize(
    ("topic", "asks"),
    [
        ("sign-in codes", True),
        ("verification codes from my bank", True),
        ("認証コード", True),
        ("security alerts, such as password resets", False),
        ("security alerts, never login codes", False),
        ("code reviews and discount codes", False),
    ],
)
def test_only_a_plain_wish_lets_codes_through(topic, asks):
    assert asks_for_codes(topic) == asks
