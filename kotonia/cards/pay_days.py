"""The day on which a sum is due, is taken, comes or starts."""

from datetime import date

from kotonia.cards.section import Section
from kotonia.store.cards import Fact
from kotonia.text.dates import plain_due_date
from kotonia.text.sentences import is_asking

_MOST = 4  # days that are asked about
_SURE = 3.0  # log-odds


def beside(section: Section, fact: Fact) -> date | None:
    """A later day in its own sentence, on which a price starts or a credit comes."""
    return next(
        (each.day for each in section.coming if each.words in fact.quote.raw and each.day > section.today), None
    )


def due(section: Section, fact: Fact, words: str) -> date | None:
    """A day that is past counts only if the mail calls it the due date. The sum's own sentence needs no model."""
    labelled = section.labelled
    days = [each for each in section.days if each in section.coming or each.day == labelled]
    plain = labelled if len({each.day for each in days}) == 1 else plain_due_date(fact.quote.raw, section.today)
    if day := next((each for each in days if each.day == plain), None):
        return section.counted(day)
    named = (section.day_in(section.says(fact.type, words), days) if days else None) or labelled
    return named or (_deadline(section) if fact.type == "owed" else None)


def _deadline(section: Section) -> date | None:
    """The model garbles a date that it translates, and can still tell which of the mail's days is a deadline."""
    days = [each for each in section.coming if is_asking(section.sentence_at(each.found.start).raw)]
    sure = [each for each in days[:_MOST] if section.odds("deadline", each.words) > _SURE]
    return section.counted(sure[0]) if len({each.day for each in sure}) == 1 else None
