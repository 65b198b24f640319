"""A rule's amount, such as "over $300" or 3万円以上, which code compares so that the model need not."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.dates.names import FLAGS

_STEP = Decimal("0.000001")  # finer than any currency, so "over 300" is "at least 300 + _STEP"
_LEAD = (
    r"(?:,? (?:(?:that|which|if|when) (?:is |are |it is |it's |they are )?)?(?:of |for |worth |costing "
    r"|totall?ing )?|^|\()"
)
# The words before and after an amount. Each group's name says how it bounds.
_BEFORE = re.compile(
    rf"{_LEAD}(?:(?P<at_least>at least|no less than|not under|>=|≥)|(?P<at_most>at most|up to|no more than"
    r"|not over|<=|≤)"
    r"|(?P<over>over|above|(?:more|greater|larger|bigger|higher) than|exceed(?:s|ing)?|in excess of|>)"
    r"|(?P<under>under|below|(?:less|smaller|lower) than|<)|(?P<between>between))? ?$",
    FLAGS,
)
# e.g. or more
_AFTER = re.compile(
    r" ?(?:(?P<at_least>(?:or|and) (?:more|over|above|up|higher)\b|\+|以上)|(?P<at_most>(?:or|and) "
    r"(?:less|under|below)\b|以下|まで)"
    r"|(?P<over>を?[超越]え[るた]?|超|より(?:高い|多い|大きい))|(?P<under>未満|より(?:安い|少ない)))"
    r"(?! ?[$£€¥])の?",
    FLAGS,
)
# "and", "unless", 、
_ANOTHER_TOPIC = re.compile(r"\b(?:and|or|except|unless)\b|[,、]|[とや](?![ぁ-ん])")


@dataclass(frozen=True)
class AmountLimit:
    currency: str
    low: Decimal
    high: Decimal
    words: str  # as the owner wrote it
    silences: bool  # it belongs to an Ignore or Never item

    def allows(self, text: str) -> bool:
        """Whether the item may apply to a mail with this text.

        Doubt never silences: with no amount, or another currency, a rule applies and an Ignore does not.
        """
        within = [self._holds(amount) for amount in find_amounts(text)] or [None]
        return all(within) if self.silences else any(each is not False for each in within)

    def _holds(self, amount: Amount) -> bool | None:
        if amount.currency != self.currency and {amount.currency, self.currency} != {"$", "USD"}:
            return None
        return self.low <= amount.value <= self.high


def take_limit(
    text: str, *, silences: bool, binds_all: Callable[[], bool] = lambda: False
) -> tuple[str, AmountLimit | None]:
    """The topic less its amount condition, and that condition.

    In "invoices over $300, and failed payments" the amount binds only a part, so it is left to the model.
    Where the line may name several things, only `binds_all` can say that it does not.
    """
    amounts = find_amounts(text)
    if len(amounts) not in (1, 2) or len({amount.currency for amount in amounts}) > 1:
        return text, None
    bounds = {"low": Decimal(0), "high": Decimal("Infinity")}
    spans: list[tuple[int, int]] = []
    for amount in amounts:
        before, after = _BEFORE.search(text, 0, amount.start), _AFTER.match(text, amount.end)
        bound = after or before
        kind = bound.lastgroup if bound else None
        if spans and text[spans[0][1] : amount.start] == " and ":
            kind = kind or "at_most"
        if not kind:
            return text, None
        side = "low" if kind in ("at_least", "over", "between") else "high"
        bounds[side] = amount.value + {"over": _STEP, "under": -_STEP}.get(kind, 0)
        spans.append((before.start() if before else amount.start, after.end() if after else amount.end))
    start, end = spans[0][0], spans[-1][1]
    head, tail = text[:start], text[end:].removeprefix(")")
    other_topics = _ANOTHER_TOPIC.search(f"{tail}{'' if head.isascii() else head}")
    if text[spans[0][1] : spans[-1][0]].strip() not in ("", "and", "but"):
        return text, None
    if (other_topics or re.search(r", (?:and|or) | or$", head)) and not binds_all():
        return text, None
    words = text[start:end].strip(" ,(の")
    limit = AmountLimit(amounts[0].currency, bounds["low"], bounds["high"], words, silences)
    return (head + tail).strip(" がの"), limit
