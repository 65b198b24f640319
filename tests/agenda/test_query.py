"""Search with operators, and by meaning with the real embedding model."""

import pytest

from kotonia.agenda import query
from kotonia.agenda.meaning import open_meaning
from kotonia.errors import ConfigError
from kotonia.store.search import Query
from kotonia.trust import Untrusted
from tests.items import actions, bill, came, items, sent


def found(db, text, meaning=None):
    now = items(db)
    return [stored.mail.subject.raw for stored in query.find(now, query.parse(text, now), 20, meaning)]


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("to:roof", ["Price"]),
        ("in:sent", ["Price"]),
        ("after:2026-11-29 in:inbox", ["Photos"]),
        ("before:2026/11/29", ["Water"]),
        ("is:unread", ["Photos"]),
        ("has:attachment", ["Photos"]),
        ("kind:bill", ["Water"]),
        ("is:open", ["Photos"]),
        ("is:settled", ["Water"]),
        ("water OR price", ["Price", "Water"]),
        ("water is:unread", []),
    ],
)
def test_operators(db, text, subjects):
    actions(db).done(bill(db, "4 GBP", subject="Water", days=5, arrival={"seen": True}))
    came(db, "Photos", mail={"attachments": (Untrusted("a.jpg"),)})
    sent(db, "Price", "r@roof.example")
    assert found(db, text) == subjects


@pytest.mark.parametrize("text", ["after:soon", "after:2026-13-01", "is:blue", "kind:x", "account:nowhere"])
def test_a_wrong_operator_says_what_it_takes(db, text):
    with pytest.raises(ConfigError, match=r"takes|knows"):
        found(db, text)


def test_without_its_model_there_is_no_search_by_meaning(db):
    assert open_meaning(db) is None


@pytest.mark.model
@pytest.mark.usefixtures("encoder")
def test_meaning_finds_other_words_and_another_language(db):
    came(db, "水道料金のご請求", mail={"text": "今月の水道料金は4,200円です。"})
    came(db, "Kennels", mail={"text": "We will look after your dog Rex from Monday."})
    came(db, "Minutes", mail={"text": "The board approved the budget. " + "\ufdfa" * 3000})
    meaning = open_meaning(db)
    assert meaning.index(2) == 1
    assert meaning.index() == 0
    assert found(db, "water bill") == []
    assert found(db, "water bill", meaning)[0] == "水道料金のご請求"
    assert found(db, "犬の預かり", meaning)[0] == "Kennels"
    assert found(db, '"water bill"', meaning) == found(db, "water bill in:sent", meaning) == []
    db.execute("DELETE FROM mail")
    assert meaning.nearest("water bill", 5, Query()) == {}
