import pytest

from testkit.factories import eml
from testkit.runs import tick
from testkit.scripted import KeywordModel
from tests.released.harness import run
from tests.stories import OWNER, PROVEN

ADA = "Ada <ada@friend.example>"


@pytest.fixture
def junk(story):
    (story.home.root / "mail/.Junk/cur").mkdir(parents=True)
    story.set("- Tell me about parcels.\n")
    story.mail("Hello", "Hello.", OWNER, "mail/.Sent/cur", To=ADA)
    return story


def test_proven_mail_of_a_correspondent_is_judged_and_says_where_it_lies(junk):
    (push,) = junk.gets("Parcel", "I have your parcel.", ADA, "mail/.Junk/cur", **PROVEN)
    assert "It lies in your Junk folder" in push
    (file,) = (junk.home.root / "mail/.Junk/cur").iterdir()
    file.rename(junk.home.root / "mail/cur" / file.name)
    assert junk.tick("01-04T13:00") == []


@pytest.mark.parametrize(
    ("sender", "proof"),
    [
        (ADA, {}),
        (ADA, {"Authentication_Results": "mx.home.example; dmarc=fail"}),
        (ADA, {"Authentication_Results": "mx.evil.example; dmarc=pass"}),
        ("Ada <eve@friend.example>", PROVEN),
        ("ada@friend.example <eve@evil.example>", PROVEN),
    ],
)
def test_no_other_mail_there_is_stored_or_read(junk, sender, proof):
    junk.mail("Parcel", "I have your parcel.", sender, "mail/.Junk/cur", **proof)
    assert tick(junk.home, model := KeywordModel()).new == 0
    assert "parcel" not in str(model.prompts) and run("search", "parcel", "--json") == []


def test_a_real_server_with_a_junk_folder(home, server):
    home.config.write_text(server.account_toml())
    home.checklist.write_text("- Tell me about parcels.\n")
    server.deliver(eml("Hello", sender=OWNER, To=ADA), "Sent")
    for sender in (ADA, "eve@evil.example"):
        server.deliver(eml("Parcel", "I have your parcel.", sender, **PROVEN), "Junk")
    assert tick(home).alerts == 1 and tick(home).new == 0
    assert [(each["from"], each["warnings"]) for each in run("feed", "--json")] == [
        (ADA, ["It lies in your Junk folder."])
    ]
