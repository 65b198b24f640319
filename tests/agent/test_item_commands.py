from kotonia.store import feedback
from kotonia.store.verdicts import Verdict
from testkit.factories import make_mail, store_mail
from tests.items import items


def test_they_act_on_an_id_or_on_the_one_mail_last_shown(db, kotonia):
    one, two, three = (store_mail(db, make_mail(subject), Verdict(True, 1)) for subject in ("One", "Two", "Three"))
    typed = ["/done", f"/done {one}", f"/snooze {two} 2 days", f"/show {three}", "/noise", f"/snooze {three}"]
    run = kotonia("chat", stdin="\n".join(typed))
    assert (run.returncode, run.stdout.count("Usage:")) == (0, 2)
    assert [(item.number, bool(item.snoozed)) for item in items(db).alerted] == [(two, True)]
    assert [(each.stored.id, each.wanted) for each in feedback.corrections(db)] == [(three, False)]
    assert kotonia("log").stdout.count("by the owner  (chat)") >= 3
    assert "No mail or reminder" in kotonia("chat", "-m", "/done 999").stderr
