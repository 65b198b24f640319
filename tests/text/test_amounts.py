from decimal import Decimal

import pytest

from kotonia.text.amounts import find_amounts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pay $1,234.56 now.", "1234.56 $"),
        ("1.234,56 €", "1234.56 EUR"),
        ("8 万 5,000 円、1 億 2 千万円、3 万円 500 円", "85000 JPY, 120000000 JPY, 30000 JPY, 500 JPY"),
        ("1 234,56 €", "1234.56 EUR"),
        ("€ 1 250,00. Pay", "1250 EUR"),
        ("€1 250 a month", "1250 EUR"),
        ("EUR 1\u202f250\u202f000", "1250000 EUR"),
        ("$1\xa0250 or £2\u2009500 or $3\u2007100", "1250 $, 2500 GBP, 3100 $"),
        ("$5 000 or £1 250.50", "5000 $, 1250.50 GBP"),
        ("1 250,00 $ or 12 500 CHF or 2 400 euros", "1250 $, 12500 CHF, 2400 EUR"),
        ("kr 1 250,-", "1250 kr"),
        ("Saldo:-1 250,00 €", "1250 EUR"),
        ("CHF 1’250.50 or 2'500 €", "1250.50 CHF, 2500 EUR"),
        ("$5 100 times", "5 $"),
        ("3 100 dollar bills", "100 $"),
        ("31,900 NZ dollars, 5 US dollars, 3 more dollars", "31900 $, 5 USD"),
        ("€5 100% of the time", "5 EUR"),
        ("€5 020 7946 0000", "5 EUR"),
        ("€5 | 100, €6  100, €7\t100, €8\n100", "5 EUR, 6 EUR, 7 EUR, 8 EUR"),
        ("2026-12-15 250 €, A4 120 €", "250 EUR, 120 EUR"),
        ("€1.234", "1234 EUR"),
        ("EUR 12,50", "12.50 EUR"),
        ("$3.459 a gallon", "3.459 $"),
        ("£42.10, then £5.", "42.10 GBP, 5 GBP"),
        ("CHF 1'250.00", "1250 CHF"),
        ("Rs. 1,23,456", "123456 INR"),
        ("A$80 or US$55 or $70 CAD", "80 AUD, 55 USD, 70 CAD"),
        ("$2.5k and $1.2 million", "2500 $, 1200000 $"),
        ("$30 monthly", "30 $"),
        ("three hundred and twenty-five pounds", "325 GBP"),
        ("Invoice 1042 $300", "300 $"),
        ("Total: 300 USD", "300 USD"),
        ("３万円", "30000 JPY"),
        ("税込３２，４００円です", "32400 JPY"),
        ("3万5千円と1.5万円と1億2,000万円", "35000 JPY, 15000 JPY, 120000000 JPY"),
        ("金三万二千五百円", "32500 JPY"),
        ("￥4,980 \\1,200", "4980 JPY, 1200 JPY"),
        ("50ドル", "50 $"),
        ("Order 12345, 20% off, for 3 hours 15 min", ""),
    ],
)
def test_amounts_are_read_as_values(text, expected):
    pairs = [each.split() for each in expected.split(", ") if each]
    assert [(a.value, a.currency) for a in find_amounts(text)] == [(Decimal(v), c) for v, c in pairs]


def test_offsets_point_into_the_text_as_written():
    text = "ご請求は　３万円　です"
    (amount,) = find_amounts(text)
    assert text[amount.start : amount.end] == "３万円"


@pytest.mark.parametrize("text", ["Due: -$86.40", "Due\n-£5\nThanks", "$-5", "5,00 € CR", "£5 in credit", "▲3,000円"])
def test_a_sum_in_the_readers_favour(text):
    assert [amount.credit for amount in find_amounts(text)] == [True]


@pytest.mark.parametrize(
    "text", ["$10-$20", "$10 -$20", "Lunch - $5", "Lunch -$5", "-$5 for lunch", "Rent-$5", "$5 credit card fee"]
)
def test_a_dash_or_a_word_that_makes_no_credit(text):
    assert {amount.credit for amount in find_amounts(text)} == {False}
