"""What ends an item and what does not, over several runs."""

import pytest

from testkit.scripted import NO, FormModel, asked
from tests.released.harness import run
from tests.stories import ALL, NONE, OWNER, PROVEN, Reader, no_model

ADA = "Ada <ada@friend.example>"
ASKING = {"sender": ADA, "Message_ID": "<ask@story.example>"}
RECEIPT = "We have received your payment of £41.50 for INV-7001."


@pytest.mark.parametrize(
    ("case", "checklist", "part", "count"),
    [
        ("own-autoreply-settles", ALL, "you_owe", 1),
        ("autoreply-ends-wait", NONE, "waiting", 3),
        ("receipt-ends-wait", NONE, "waiting", 1),
        ("bounce-ends-wait", NONE, "waiting", 1),
        ("reply-id-rewritten", NONE, "waiting", 0),
        ("reply-bare-id", NONE, "waiting", 0),
        ("own-post-is-request", ALL, "you_owe", 0),
    ],
)
@pytest.mark.parametrize("model", [Reader, no_model])
def test_who_owes_whom_a_reply(story, case, checklist, part, count, model):
    story.model = model
    story.set(checklist)
    story.case(case)
    assert len(story.brief(part)) == count


def test_the_owner_is_told_of_their_own_bounce_and_of_no_other(story):
    story.set(NONE)
    assert story.gets("Returned", "Message-ID: <spam@x.example>", "MAILER-DAEMON@far.example") == []
    story.case("bounce-ends-wait")
    assert "Your mail to ivo@roofers[.]example did not arrive: “Quote for the roof”" in story.pushed()


def test_the_owners_responder_makes_nobody_known(story):
    story.set("- Always tell me about mail is:known\n")
    story.replies("x", To="eve@evil.example", Auto_Submitted="auto-replied")
    story.replies("y", To="ada@friend.example")
    assert [len(story.gets("Hello", "Hi.", each)) for each in ("eve@evil.example", ADA)] == [0, 1]


def test_a_copy_through_a_list_alerts_once(story):
    story.case("copy-alerts-twice")
    assert len(story.server.taken) == len(story.todo()) == 1


@pytest.mark.parametrize(("case", "count"), [("relay-hides-sender", 3), ("group-hides-sender", 1)])
def test_a_relay_names_the_sender_only_with_its_own_proof(story, case, count):
    story.set("- Always tell me about mail from:*@school.example\n")
    story.case(case)
    for file in list(story.home.root.glob("mail/cur/*")):
        story.put(file.read_bytes().replace(b"dmarc=pass", b"dmarc=none").replace(b"@cases.", b"@other."))
    story.tick()
    assert [each["alert"] for each in run("feed", "--all", "--json")].count(True) == count


def test_an_icloud_user_cannot_pose_as_the_relay(story):
    story.set("- Always tell me about mail from:*@school.example\n")
    assert story.gets("Hi", "Hi.", "eve@icloud.com", X_ICLOUD_HME="r=to; s=office@school.example", **PROVEN) == []


def test_relayed_mail_borrows_no_name(story):
    story.set("- Always tell me about mail subject:bill\n")
    story.case("relay-false-warning")
    assert [each["warnings"] for each in run("feed", "--json")] == [[], []]


def test_a_plus_address_is_the_owners(story):
    story.set("- Always tell me about mail is:direct\n")
    story.case("plus-address-not-mine")
    assert [each["subject"] for each in story.todo()] == ["Scaffolding"]


def test_a_reply_in_a_second_sent_folder_counts_and_a_draft_does_not(story):
    (story.home.root / "mail/.Sent Messages/cur").mkdir(parents=True)
    story.gets("Keys", "Can you bring them?", **ASKING)
    story.gets("Re: Keys", "I", OWNER, "mail/.Sent/cur", "D", In_Reply_To="<ask@story.example>")
    story.case("second-sent-folder", sent="mail/.Sent Messages/cur")
    assert story.brief("you_owe") == ["Keys"] and "Re: Keys" not in story.brief("waiting")


@pytest.mark.parametrize("model", [Reader, no_model])
@pytest.mark.parametrize("away", ["mail/cur/0001:2,ST", "archived"])
def test_read_mail_that_is_deleted_or_archived_is_settled_until_it_comes_back(story, model, away):
    story.model = model
    file = story.mail("Contract", "Could you sign it?", flags="S", **ASKING)
    story.tick()
    moved = file.rename(story.home.root / away)
    story.tick()
    assert [each["settled"] for each in story.todo("--settled")] == ["filed"]
    moved.rename(file)
    story.tick()
    assert story.brief("you_owe") == ["Contract"]


def test_noise_on_a_forgery_does_not_silence_the_real_bank(story):
    story.set("- Tell me about my account.\n")
    story.model = lambda: FormModel({})
    warning = "Your account", "Please check your account.", "Bank <info@bank.example>"
    story.gets(*warning, Authentication_Results="mx.home.example; dmarc=fail")
    story.press("Noise")
    assert story.gets(*warning, **PROVEN)
    story.press("Noise")
    assert not story.gets(*warning, **PROVEN)


def test_two_firms_at_one_invoicing_service_keep_their_own_bills(story):
    story.bill(sender="Roofers <bills@invoices.example>")
    firm = {"sender": "Gardeners <bills@invoices.example>", **PROVEN}
    story.gets("Invoice", "Invoice INV-9002. Amount due: £41.50. Due date: 20 January 2027.", **firm)
    assert "Total: 83.00 GBP" in story.bills()
    story.gets("Thanks", "We have received your payment of £41.50.", **firm)
    assert "Total: 41.50 GBP" in story.bills() and "Roofers" in story.bills()


@pytest.mark.parametrize(
    ("later", "claim", "left"),
    [
        (RECEIPT, "says that 41.50 GBP is paid", 0),
        ("We have received £20.00 towards INV-7001.", "says that 20.00 GBP is paid", 21.5),
        ("INV-7001 is now £99.00. Due date: 20 January 2027.", "says 99.00 GBP", 99),
    ],
)
def test_an_unproven_word_stands_beside_the_bill(story, later, claim, left):
    story.bill(Authentication_Results="mx.home.example; dmarc=none")
    story.gets("About your bill", later, Authentication_Results="mx.home.example; dmarc=none")
    assert "Total: 41.50 GBP" in story.bills() and claim in " ".join(story.bills().split())
    assert f"If what is unconfirmed is true. Total: {left:.2f} GBP" in story.bills()
    story.press("Noise")
    assert "Total: 41.50 GBP" in story.bills()


def next_bill(story, line, amount="50.00", **headers):
    story.go_to("02-04T11:00")
    text = f"Invoice INV-7002. Amount due: £{amount}. Due date: 20 February 2027.\n\n{line}"
    story.gets("Your next bill", text, **PROVEN | headers)
    return story.bills()


@pytest.mark.parametrize(
    ("line", "amount", "whole"),
    [
        ("Paid 18 January | £41.50", "50.00", "50.00"),
        ("Paid 18 January | -£41.50", "41.50", "41.50"),
        ("Paid by transfer as a rule | £41.50", "41.50", "83.00"),
        ("Paid 18 January | -£40.00", "50.00", "91.50"),
        ("Last bill | £41.50", "50.00", "91.50"),
    ],
)
def test_the_next_bill_ends_the_last_if_it_shows_its_payment(story, line, amount, whole):
    story.bill()
    assert f"\nTotal: {whole} GBP" in next_bill(story, line, amount)


def test_a_payment_on_another_firms_bill_ends_nothing(story):
    story.bill(sender="Roofers <bills@invoices.example>")
    assert "Total: 91.50 GBP" in next_bill(story, "Paid | -£41.50", sender="Gardeners <bills@invoices.example>")


def test_a_payment_on_an_unproven_bill_is_a_claim(story):
    story.bill(**(unproven := {"Authentication_Results": "mx.home.example; dmarc=none"}))
    assert "Total: 91.50 GBP\nIf what is unconfirmed is true. Total: 50.00 GBP" in next_bill(
        story, "Paid | -£41.50", **unproven
    )


def test_a_part_payment_does_not_count_again_on_the_next_bill(story):
    story.bill()
    story.gets("Thanks", "We have received £20.75 towards INV-7001.", **PROVEN)
    assert "Total: 70.75 GBP" in next_bill(story, "Paid | -£20.75")


def test_a_payment_that_fits_two_earlier_bills_ends_neither(story):
    story.bill("Invoice INV-7000. Amount due: £41.50. Due date: 6 January 2027.", Message_ID="<old@story.example>")
    story.bill()
    assert "Total: 133.00 GBP" in next_bill(story, "Paid | -£41.50")


def test_a_part_payment_leaves_the_rest_and_why_tells_of_it(story):
    story.bill()
    story.gets("Thanks", "We have received £20.00 towards INV-7001.", **PROVEN)
    assert "Total: 21.50 GBP" in story.bills()
    story.gets("Thanks", "We have received £21.50 towards INV-7001.", **PROVEN)
    assert "no open bill" in story.bills()
    assert run("why", 1).count("from its proven sender, tells of a payment") == 2


def test_a_receipt_that_is_fetched_before_its_bill_ends_it(story):
    story.mail("Thanks", RECEIPT, **PROVEN)
    story.tick()
    story.go_to("01-04T09:00")
    story.mail("Your bill", "Invoice INV-7001. Amount due: £41.50. Due date: 20 January 2027.", **PROVEN)
    story.tick("01-04T12:00")
    assert "no open bill" in story.bills()


def test_mail_that_is_less_proven_than_its_senders_usual_is_warned_of(story):
    story.set(ALL.replace("\n", " (urgent)\n"))
    story.bill()
    (push,) = story.gets("Locked", "Call us.", Authentication_Results="mx.home.example; spf=softfail; dmarc=none")
    assert "was proven to be its sender's, and this mail is not" in push
    assert [each["priority"] for each in story.server.taken] == [5, 4]


@pytest.mark.parametrize("model", [Reader, no_model])
def test_a_reply_pays_no_bill_and_an_unpaid_one_never_lapses(story, model):
    story.model = model
    story.bill()
    story.replies("bill", "I'll pay it soon.")
    assert story.tick("01-19T09:05")[0].startswith("Due tomorrow: Your bill")
    story.tick("06-01T09:00")
    assert [each["due"] for each in story.todo()] == ["2027-01-20"]


def test_a_bill_that_is_demanded_after_it_was_called_done_is_the_same_item_open_again(story):
    story.bill()
    (first,) = story.todo()
    run("done", 1)
    story.gets("Reminder", "Invoice INV-7001 of £41.50 is still open. Due date: 20 January 2027.", **PROVEN)
    run("reopen", 1)
    assert [each["item"] for each in story.todo()] == [first["item"]]


def test_the_brief_asks_once_about_a_bill_that_is_long_unpaid(story):
    story.bill()
    story.tick("03-20T09:00")
    assert ["still unpaid?" in run("brief") for _ in range(2)] == [True, False]
    assert "overdue since Wed 20 Jan" in run("brief") and "Total: 41.50 GBP" in story.bills()


def test_a_question_inside_an_invoice_is_owed_a_reply_and_a_robots_is_not(story):
    story.gets("Invoice", "Amount due: £384.00.\n\nDid I leave my lamp with you?", "Gus <gus@plumber.example>")
    story.gets("Survey", "How did we do?", "no-reply@shop.example")
    assert story.brief("you_owe") == ["Invoice"]
    bill, question = (each["item"] for each in story.todo() if each["id"] == 1)
    run("done", question)
    assert story.brief("you_owe") == [] and "Total: 384.00 GBP" in story.bills()
    run("reopen", question), run("done", 1)
    assert {each["item"] for each in story.todo("--settled")} == {bill, question}


def test_important_opens_an_item(story):
    story.set(NONE)
    story.gets("New terms", "They change in spring.", "news@bank.example")
    run("feedback", 1, "important")
    assert [each["subject"] for each in story.todo()] == ["New terms"]


@pytest.mark.parametrize("channel", [True, False])
def test_nothing_lapses_before_the_owner_could_have_seen_it(story, channel):
    if not channel:
        story.home.config.write_text(story.home.config.read_text().partition("[[notify.channels]]")[0])
    run("pause", "18 January")
    story.gets("Snow", "The school is closed.", "office@school.example")
    assert [len(story.tick(day)) for day in ("01-15T12:00", "01-18T12:00", "01-24T12:00")] == [0, channel, 0]
    assert len(story.todo()) == 1
    story.tick("01-26T12:00")
    assert story.todo() == []


def test_what_a_wrong_clock_let_lapse_comes_back(story):
    story.gets("Snow", "The school is closed.", "office@school.example")
    story.tick("12-01T12:00")
    assert story.todo() == []
    story.tick("01-04T12:00")
    assert len(story.todo()) == 1


def test_bills_says_which_mail_it_has_not_read(story):
    story.set(NONE + "- Never tell me about mail from:water.example\n")
    story.go_to("11-25T09:00", year=2026)
    story.mail("Old bill", "Amount due: £9.00.", "bills@gas.example")
    story.go_to("01-04T11:00")
    story.bill()
    run("sync", "--since", "60d")
    answer = " ".join(story.bills().split())
    assert "no open bill" in answer and "1 under a Never rule, 1 that `kotonia sync`" in answer


@pytest.mark.parametrize("same_day", [True, False])
def test_forty_bills_of_one_sender_take_few_readings_and_idle_runs_finish_them(story, same_day):
    class Strict(Reader):
        def _by_keywords(self, messages, options):
            answer = super()._by_keywords(messages, options)
            return NO if asked(messages) == "Same matter:" else answer

    model = Strict()
    story.model = lambda: model
    for number in range(40):
        day = "20 January" if same_day else f"{number % 20 + 5} {'February' if number < 20 else 'March'}"
        story.mail(f"Bill {number}", f"Amount due: £{number + 1}.00. Due date: {day} 2027.", **PROVEN)
    for _ in range(3):
        story.tick()
    assert "Total: 820.00 GBP" in story.bills()
    assert 0 < model.pairs <= 80 if same_day else model.pairs == 0


def test_a_long_thread_is_one_item(story):
    story.model, names = no_model, []
    for number in range(500):
        writer, other = (ADA, "bo@friend.example")[number % 2], ("bo@friend.example", ADA)[number % 2]
        story.mail("Re: Plans", f"Is {number} right?", writer, References=" ".join(names[:1] + names[-9:]), Cc=other)
        names.append(f"<{number}@story.example>")
    story.tick()
    assert len(story.todo()) == 1
