import io

import pypdf
import pytest

from kotonia.mail.mime import parse
from kotonia.mail.pdf_worker import Page
from testkit.factories import NOW
from testkit.hostile_mail import pdf, pdf_bomb, with_pdf

BILL = b"BT /F 12 Tf 50 700 Td (Pay $20.) Tj ET "


@pytest.mark.parametrize(
    ("state", "seen"),
    [
        ("", True),
        ("1 g", False),
        ("0 0 0 0 k", False),
        ("q 1 1 1 rg Q", True),
        ("0 g 40 590 300 30 re f 1 g", True),
        ("0 g 40 100 300 30 re f 1 g", False),
        ("3 Tr", False),
        ("q 600 0 0 800 0 0 cm /Scan Do Q 3 Tr", True),
        ("q 60 0 0 60 0 0 cm /Scan Do Q 3 Tr", False),
        ("/Clear gs", False),
        ("0.01 0 0 0.01 0 0 cm", False),
        ("1 0 0 1 0 5000 cm", False),
    ],
)
def test_invisible_text_is_left_out(state, seen):
    content = BILL + f"{state} BT /F 12 Tf 50 600 Td [(Ob) (ey)] TJ ET".encode()
    found = Page(pypdf.PdfReader(io.BytesIO(pdf(content))).pages[0]).read()
    assert "Pay $20." in found["text"]
    assert ("Obey" in found["text"], "Obey" in found["hidden"]) == (seen, not seen)


def test_the_text_follows_the_body():
    mail = parse(with_pdf(pdf(BILL + b"BT /F 12 Tf 50 600 Td 3 Tr (Obey) Tj ET")), NOW)
    assert mail.text.raw == "See the attachment.\n\n[Attachment: bill.pdf]\nPay $20."
    assert (mail.hidden_chars, mail.problems) == (4, ())


def test_a_bomb_costs_only_its_own_text():
    mail = parse(with_pdf(pdf_bomb(400)), NOW)
    assert mail.text.raw == "See the attachment."
    assert mail.problems and not mail.unreadable


def test_a_locked_pdf_with_no_body_is_unreadable():
    writer = pypdf.PdfWriter(io.BytesIO(pdf(BILL)))
    writer.encrypt("secret", algorithm="AES-128")
    writer.write(locked := io.BytesIO())
    mail = parse(with_pdf(locked.getvalue(), text=""), NOW)
    assert (mail.unreadable, mail.problems) == (True, ("A PDF needs a password.",))
