from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kotonia.store import search
from testkit.factories import NOW, make_mail, store_mail


def found(db, query, limit=20):
    return [stored.id for stored in search.find(db, query, limit)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("We have cancelled your bookings.", "cancel booking"),
        ("Café Müller", "cafe muller"),
        ("Invoice INV-2041 for £1,250.00", "inv-2041 1,250.00"),
        ("Your water bill is ready.", "where is my water bill?"),
        ("今月のご請求額をお知らせします。", "請求"),
        ("今月のご請求額をお知らせします。", "お知らせ"),
        ("水道料金のご請求", "水道料金の請求"),
        ("自動車税の納付", "税"),
        ("期限は１２月２５日です", "12月25日"),
        ("ｸﾚｼﾞｯﾄｶｰﾄﾞ", "カード"),
        ("Amazonでのご注文", "amazon 注文"),
        ("청구서가 도착했습니다", "청구서"),
    ],
)
def test_finds(db, text, query):
    store_mail(db, make_mail(text="Nothing to see. 要求と申請。"))
    wanted = store_mail(db, make_mail(text=text))
    assert found(db, query) == [wanted]


def test_subject_comes_first_and_then_the_newest_whatever_the_order_of_fetching(db):
    new = store_mail(db, make_mail(text="rent", date=NOW))
    old = store_mail(db, make_mail(text="rent", date=NOW - timedelta(days=400)))
    headed = store_mail(db, make_mail(subject="Rent", date=NOW - timedelta(days=30)))
    assert found(db, "rent") == [headed, new, old]
    assert found(db, "rent", 2) == [headed, new]


def test_phrases_and_fields(db):
    bank = store_mail(db, make_mail("Notice", "direct debit", "alerts@bank.example"))
    friend = store_mail(db, make_mail("Bank", "debit, direct"))
    assert found(db, '"direct debit"') == [bank]
    assert found(db, "from:bank debit") == [bank]
    assert found(db, "subject:bank") == [friend]


def test_deleted_mail_leaves_the_index(db):
    store_mail(db, make_mail(text="secret plans"))
    db.execute("DELETE FROM mail")
    assert db.execute("SELECT count(*) FROM mail_search").fetchone()[0] == 0


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from([*"\"'*^:(){}+-\0\udc80 ", "NEAR", "OR", "from:", "求"]) | st.text()))
def test_no_query_is_syntax(db, parts):
    assert found(db, "".join(parts)) == []
