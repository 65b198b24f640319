"""Finding the days that a text names."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from kotonia.text.dates.names import (
    FLAGS,
    LENGTH,
    MONTH,
    ORDINAL,
    SHORT_WEEKDAY,
    SMALL,
    WEEKDAY,
    day_of,
    length_of,
    month_of,
    weekday_of,
)
from kotonia.text.folding import narrow
from kotonia.text.numbers import END, START, blank, value_of
from kotonia.text.words import CJK_RUN, has

Kind = Literal["full", "no year", "day only", "weekday", "relative"]
Days = tuple[Kind, list[date]]
Match = re.Match[str]


@dataclass(frozen=True)
class FoundDate:
    days: tuple[date, ...]  # each way to read it: "next Friday" and 03/04 have two
    kind: Kind
    start: int
    end: int
    weekday: int | None = None  # if the text names one; Monday is 0

    @property
    def ambiguous(self) -> bool:
        """Day and month could be either way round."""
        return len(self.days) > 1 and self.kind in ("full", "no year")


def find_dates(text: str, today: date) -> list[FoundDate]:
    """In the order of the text. `today` is the day on which it was written, in the owner's time zone."""
    rest = _WRAP.sub(" ", narrow(text))
    day_first = _day_first(rest)
    found: list[FoundDate] = []
    for pattern, read in _FORMS:
        spans = []
        for match in re.finditer(pattern, rest, FLAGS):
            try:
                kind, days = read(match, today)
            except (ValueError, OverflowError):  # 30 February, or a year that no calendar has
                continue
            if read is _numeric and len(days) == 2:
                days = _likelier(days, today, day_first)
            named = match.groupdict().get("weekday") or match.groupdict().get("weekday_after")
            weekday = weekday_of(named) if named else None
            days = [day for day in days if day.weekday() == weekday] or _a_year_on(days, kind, weekday, today) or days
            found.append(FoundDate(tuple(days), kind, *match.span(), weekday))
            spans.append(match.span())
        rest = blank(rest, spans) if spans else rest
    return _in_named_month(sorted(found, key=lambda each: each.start))


def month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = month_end(date(year, month + 1, 1))
    return last.replace(day=min(day.day, last.day))


def _a_year_on(days: list[date], kind: Kind, weekday: int | None, today: date) -> list[date]:
    """A day with no year that seems to be past is next year's, if that has the weekday that the text gives."""
    later = [add_months(day, 12) for day in days if kind == "no year" and day < today]
    return [day for day in later if day.weekday() == weekday]


def _short_year(match: Match, today: date) -> Days:
    """Two digits after a month are a year only if that is near."""
    if abs((year := 2000 + int(match["year"])) - today.year) > 1:
        raise ValueError("no year")
    month = int(match["month"]) if match["month"].isdigit() else month_of(match["month"])
    return _on(year, month, int(match["day"]), today)


def _written(match: Match, today: date) -> Days:
    parts = match.groupdict()
    month = month_of(parts["month"]) if parts["month"][0].isascii() and parts["month"].isalpha() else None
    year = int(parts["year"]) if parts.get("year") else None
    if era := parts.get("era"):
        number = 1 if parts["era_year"] == "元" else int(value_of(parts["era_year"]))
        year = {"令和": 2018, "R": 2018, "平成": 1988, "昭和": 1925}[era.upper()] + number
    if word := parts.get("year_word"):
        year = today.year + {"来": 1, "翌": 1, "昨": -1, "去": -1}.get(word, 0)
    day = day_of(parts["day"]) if parts.get("day") else None
    return _on(year, month or int(value_of(parts["month"])), day, today)


def _on(year: int | None, month: int, day: int | None, today: date) -> Days:
    """No day means the month's last. No year means from four months ago to eight ahead."""
    kind: Kind = "full" if year else "no year"
    if not year:
        year = today.year + (month - today.month < -4) - (month - today.month > 7)
    return kind, [month_end(date(year, month, 1)) if day is None else date(year, month, day)]


def _numeric(match: Match, today: date) -> Days:
    first, second = int(match["first"]), int(match["second"])
    year = int(match["year"]) + 2000 * (len(match["year"]) == 2) if match["year"] else None
    orders = [(second, first)] if match["mark"] == "." else dict.fromkeys([(first, second), (second, first)])
    readings = [_on(year, month, day, today) for month, day in orders if month <= 12]
    if not readings:
        raise ValueError("no month")
    return readings[0][0], [days[0] for _, days in readings]


def _day_first(text: str) -> bool | None:
    """How this writer orders 03/04, if the text shows it."""
    pairs = [(int(m["first"]), int(m["second"])) for m in _NUMERIC.finditer(text) if m["mark"] != "."]
    if len(orders := {first > 12 for first, second in pairs if min(first, second) <= 12 < max(first, second)}) == 1:
        return orders.pop()
    if CJK_RUN.search(text):
        return False
    return True if "£" in text or "€" in text else None


def _likelier(days: list[date], today: date, day_first: bool | None) -> list[date]:
    if day_first is not None:
        return [days[day_first]]
    near, far = sorted(days, key=lambda day: abs(day - today))
    return [near] if abs((near - today).days) <= 45 and abs((far - today).days) > 120 else days


def _period_end(match: Match, today: date) -> Days:
    words = match[0].lower()
    step = _step(words)
    if has(words, "month", "月", "eom"):
        return "relative", [month_end(add_months(today, step))]
    if has(words, "year", "年"):
        return "relative", [date(today.year + step, 12, 31)]
    friday = today + timedelta(4 - today.weekday() + 7 * step)
    return "relative", [day for day in (friday, friday + timedelta(2)) if step or day >= today]


def _step(words: str) -> int:
    """How many weeks or months ahead a word such as "next" or 再来 points."""
    steps = {2: ("再来", "翌々"), 1: ("next", "来", "翌"), -1: ("last", "先", "前")}
    return next((step for step, signs in steps.items() if has(words, *signs)), 0)


def _day_of_month(match: Match, today: date) -> Days:
    day, which = day_of(match["day"]), match["which"]
    month = add_months(today, _step(which) if which else day < today.day)
    return "relative" if which else "day only", [month.replace(day=day)]


def _weekday(match: Match, today: date) -> Days:
    which = (match["which"] or match["week"] or "").lower()
    this_week = today + timedelta(weekday_of(match["weekday"]) - today.weekday())
    coming = this_week + timedelta(7 * (this_week <= today))
    if "week" in which or "週" in which:
        return "relative", [this_week + timedelta(7 * _step(which))]
    if which == "last":
        return "relative", [this_week - timedelta(7 * (this_week >= today))]
    if which == "next":
        return "relative", sorted({coming, this_week + timedelta(7)})
    return "weekday", [today, coming] if this_week == today else [coming]


def _named_day(match: Match, today: date) -> Days:
    steps = {
        2: ("after tomorrow", "明後", "あさって"),
        1: ("tomorrow", "明", "あした"),
        -2: ("一昨",),
        -1: ("yesterday", "昨"),
    }
    step = next((step for step, signs in steps.items() if has(match[0], *signs)), 0)
    return "relative", [today + timedelta(step)]


def _after(match: Match, today: date) -> Days:
    days = length_of(match).days
    if has(match["unit"], "month", "月"):
        return "relative", [add_months(today, days // 30)]
    if match["working"]:  # public holidays are unknown, which errs early
        weeks, rest = divmod(days - 1, 5)
        week = [today + timedelta(7 * weeks + n) for n in range(1, 8)]
        return "relative", [[day for day in week if day.weekday() < 5][rest]]
    return "relative", [today + timedelta(days)]


def _net(match: Match, today: date) -> Days:
    return "relative", [today + timedelta(int(match[1]))]


def _in_named_month(found: list[FoundDate]) -> list[FoundDate]:
    """In 1月5日から8日まで, the 8th is January's."""
    for at in range(1, len(found)):
        before, this = found[at - 1], found[at]
        follows = this.kind == "day only" and before.kind in ("full", "no year") and this.start - before.end < 8
        if follows and before.days[0].day < this.days[0].day <= month_end(before.days[0]).day:
            found[at] = replace(this, days=(before.days[0].replace(day=this.days[0].day),))
    return found


_WRAP = re.compile(r"\n(?:(?<=,\n)|(?<=[^\n]{55}[A-Za-z0-9]\n))")  # a line break that may fall inside a date
_BEFORE = rf"(?:(?P<weekday>{WEEKDAY}|{SHORT_WEEKDAY})\.?,? (?:the )?)?"
_AFTER = r"(?: ?\((?P<weekday_after>[月火水木金土日])(?:曜日?|・祝)?\)| ?[月火水木金土日]曜日?)?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?(?![0-9a-z]|[:.,][0-9]{2}(?![0-9]{2}))"
_YEAR = r"(?:(?:,? |[-,])(?P<year>(?:19|20)[0-9]{2})(?![0-9]))?"
_YEAR_END = r"(?![0-9A-Za-z%]|[:.,/-][0-9]| ?[ap]m\b)"
_MONTH = rf"(?P<month>(?!(?-i:may) [a-z]){MONTH})"  # "12 may be late" is no date
_ALONE = r"(?<![0-9A-Za-z/.$£€¥#-])"
_ERA = rf"(?P<era>令和|平成|昭和|{START}R)(?P<era_year>元|{SMALL})"
# e.g. Fri 03/04/2027
_NUMERIC = re.compile(
    rf"{_BEFORE}{_ALONE}(?!24/7|1/2 )(?P<first>[0-3]?[0-9])(?P<mark>/|[.-](?=[0-9]{{1,2}}[.-]20[0-9]{{2}}))"
    rf"(?P<second>[0-3]?[0-9])(?:(?P=mark)(?P<year>(?:19|20)?[0-9]{{2}}))?(?![0-9A-Za-z/]){_AFTER}",
    FLAGS,
)
# The more specific come first: what one form has read, no later one sees.
# They are compiled at first use, which spares an idle run the time.
_FORMS: list[tuple[str, Callable[[Match, date], Days]]] = [
    (
        rf"{_BEFORE}(?:{_ALONE}(?P<year>(?:19|20)[0-9]{{2}})|{_ERA})(?P<mark>[-/.])(?P<month>[01]?[0-9])"
        rf"(?P=mark)(?P<day>[0-3]?[0-9])(?![0-9]){_AFTER}",
        _written,
    ),
    (
        rf"(?:(?:(?P<year>[0-9]{{4}})|{_ERA}|(?P<year_word>[今本来翌昨去])) ?年の? ?)?"
        rf"(?P<month>{SMALL}) ?月 ?"
        rf"(?:(?P<day>{SMALL}) ?日|末日?){_AFTER}",
        _written,
    ),
    (  # 18 Jan 27, 15JAN27
        rf"{_BEFORE}{_ALONE}(?P<day>[0-3]?[0-9])(?P<mark>[ /-]?){_MONTH}(?P=mark)'?(?P<year>[0-9]{{2}}){_YEAR_END}",
        _short_year,
    ),
    (rf"{_BEFORE}{_ALONE}(?P<day>[0-3][0-9])\.(?P<month>[01][0-9])\.(?P<year>[0-9]{{2}}){_YEAR_END}", _short_year),
    (rf"{_BEFORE}{_ALONE}(?P<day>[0-3]?[0-9]){_MONTH}(?P<year>20[0-9]{{2}})?(?![0-9])", _written),  # 20FEB
    (
        rf"{_BEFORE}(?<![0-9:.,/$£€#]){_DAY}(?: of |\.? |-){_MONTH}(?! [0-9]{{1,2}}(?![0-9:]"
        rf"| ?[ap]m)){_YEAR}",
        _written,
    ),
    (rf"{_BEFORE}{_MONTH}\.? (?:the )?{_DAY}{_YEAR}", _written),
    (rf"{_BEFORE}(?<![0-9:.,/$£€#])(?P<day>[0-9]{{1,2}}) {_MONTH}", _written),
    (rf"{_BEFORE}(?P<day>{ORDINAL}) of {_MONTH}{_YEAR}", _written),
    (rf"{_BEFORE}{_MONTH} (?:the )?(?P<day>{ORDINAL})(?! [a-z]){_YEAR}", _written),
    (rf"{START}end of {_MONTH}{_YEAR}", _written),
    (_NUMERIC.pattern, _numeric),
    (
        rf"{START}(?:end of (?:the )?(?:this |next |last )?(?:week|month|year)|(?:month|year)[- ]end"
        rf"|EO[MW]){END}"
        r"|(?:再来|翌々|[今当来翌先前])?月(?:末日?|いっぱい)|[今来]月中(?!旬)|[今来]週(?:中|末|いっぱい)"
        r"|年内",
        _period_end,
    ),
    (rf"{START}(?:within|in) (?:the next )?{LENGTH}", _after),
    (rf"{LENGTH}(?:以内|後| from (?:now|today)|(?= (?:from|after) )| left| to (?:pay|respond|reply))", _after),
    (rf"{START}net[ -]?(7|10|14|15|30|45|60|90)(?![0-9]|[.,][0-9])", _net),
    (
        rf"(?:(?P<which>再来|[今当来翌先])月の?)?(?<![0-9第])(?P<day>{SMALL})(?<!一)日"
        rf"(?![間分前目中以程ほあ]){_AFTER}",
        _day_of_month,
    ),
    (
        rf"(?:(?P<weekday>{WEEKDAY}),? (?:the )?|{START}the )(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)"
        r"(?: of (?P<which>this|next) month|(?! (?:floor|time|edition|year|anniversary|grade|attempt)))",
        _day_of_month,
    ),
    (rf"{START}the (?P<day>{ORDINAL}) of (?:(?P<which>this|next)|the) month", _day_of_month),
    (
        rf"(?:(?P<which>{START}(?:(?:this|next|last)(?: week)?|coming)|(?:再来|[今来先])週)の? ?(?:on )?)?"
        rf"(?P<weekday>{WEEKDAY}|(?-i:{START}(?:Mon|Tues?|Wed|Thu(?:rs?)?|Fri){END}))"
        r"(?: (?:of )?(?P<week>(?:this|next|last) week))?",
        _weekday,
    ),
    (
        rf"{START}(?:(?:day after )?tomorrow|yesterday|today|tonight|this (?:morning|afternoon|evening)"
        rf"|(?:EOD|end of (?:the )?day)(?! {{2}}| (?:on|tomorrow|today))){END}"
        r"|明後日|あさって|明日|あした|明朝|一?昨日|本日|今日|今[夜晩朝]",
        _named_day,
    ),
]
