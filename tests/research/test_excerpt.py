import httpx
import pytest

from kotonia.research.entries import marked_text
from kotonia.research.excerpt import BUDGET, excerpt
from kotonia.research.question import Subject
from kotonia.web.page import Page
from testkit.factories import NOW
from testkit.websites import html

EVENTS = [("3 March 2027", "Loom Fair", "Leeds"), ("9 April 2027", "Mill Day", "York")]
TALKS = Subject("Ada Byron", "upcoming talks by Ada Byron", True)


def read(title, body, subject=TALKS):
    page = Page("http://a.example/", 200, httpx.Headers(), html(title, body).body.encode())
    return excerpt(subject, page.title, marked_text(page), NOW.date()).raw.splitlines()


@pytest.mark.parametrize(
    "entry",
    [
        "<li>{0}: {1}, {2}</li>",
        "<table><tr><td>{1}<td>{0}<td>{2}</table>",
        "<div><h3>{1}</h3><p>{0}</p><p>{2}</p></div>",
        "<article><time>{0}</time><h3>{1}</h3><p>{2}</p></article>",
        "<li><div class=a>{1}</div><div class=b>{2}</div><div class=c>{0}</div></li>",
        "<h3>{1}</h3><p>{2}</p><p>{0}</p>",
        "<p>{0}</p><p>{1}</p><p>{2}</p>",
        "<dt>{0}</dt><dd>{1}<br>{2}</dd>",
        "Dr. Byron opens {1} in {2}. She speaks on {0}. ",
    ],
)
def test_each_date_stays_with_its_event(entry):
    lines = read("Ada Byron", "<h2>Events</h2>" + "".join(entry.format(*event) for event in EVENTS))
    assert len(lines) == 2
    assert all(part in line for line, event in zip(lines, EVENTS, strict=True) for part in event), lines


def test_a_listing_gives_only_the_subjects_own_events():
    listing = "<p>Al Ray plays on 3 March 2027. Hal Rayner plays on 4 March 2027.</p><p>Bo: 5 March 2027</p>"
    assert read("What's on", listing, Subject("Al Ray", "upcoming gigs by Al Ray", True)) == [
        "Al Ray plays on 3 March 2027."
    ]


def test_a_long_page_is_cut_to_what_was_asked():
    body = "".join(f"<p>Paragraph {n} is about gardening.</p>" for n in range(200)) + "<p>Heat pumps cost a lot.</p>"
    lines = read("Homes", body, Subject(None, "what does a heat pump cost?", False))
    assert "Heat pumps cost a lot." in lines
    assert len("".join(lines)) <= BUDGET
