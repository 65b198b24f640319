from decimal import Decimal

import pytest

from kotonia.text.totals import items_of, rows_in


def values(text, total):
    return [int(each.value) for each in items_of(text, Decimal(total))]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Room $80\nTax $20\nPaid $100\nParking is $22 a night\nSmoking costs $250", [80, 20]),
        ("Due $100\nPlan $60\nCalls $45\nDiscount -$5", [60, 45, -5]),
        ("Gas $30\nMeter $10\nGas total $40\nPower $50\nMeter $10\nPower total $60\nTotal $100", [30, 10, 50, 10]),
        ("Seat $50\nSeat $50\nTotal $100\nCharged $100", [50, 50]),
        ("基本料金　１１０円\n割引　－１０円", [110, -10]),
        ("Total in USD\nLabour | 70.00\nParts | 30.00\nTotal | 100.00", [70, 30]),
        ("Plan $60\nCalls $40\nTotal $100\nLast bill $85\nPaid -$85", [60, 40]),
        ("Plan $60\nCalls $40\nLast bill $60\nPaid -$60\nTotal $100", [60, 40]),
        ("Deposit $30\nTotal $100", []),
        ("", []),
    ],
)
def test_the_items_are_the_lines_that_add_up(text, items):
    assert values(text, 100) == items


def test_a_total_stands_for_its_parts():
    rows = rows_in("Room $80\nTax $20\nPaid $100\nA hold of $75")
    assert [(each.text, len(each.parts)) for each in rows] == [("Paid $100", 2), ("A hold of $75", 0)]
