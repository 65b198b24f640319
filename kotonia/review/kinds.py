"""What kinds of mail the misses are. Code groups them by meaning, and the model names each group."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kotonia.model import Model
from kotonia.model.embedder import open_embedder
from kotonia.model.form import Form
from kotonia.review.scorecard import Past
from kotonia.trust import Untrusted, fence, line

GROUPS, TOGETHER = 3, 3  # that are named, and mails in each
_TOKENS = 20
# Words alone: a stranger's address, link or condition does not get into the checklist.
_PLAIN = re.compile(r"[a-z][a-z ,'-]{5,90}", re.IGNORECASE)

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def lines_for(misses: Sequence[Past], model: Model) -> list[str]:
    """Checklist lines that might cover them."""
    label, texts = _WORDS["label"], [_text(each) for each in misses]
    examples = [(_fenced(each["emails"]), f"{label}: {each['kind']}") for each in _WORDS["examples"]]
    forms = [Form.taught(_WORDS["instruction"], examples, _fenced("\n".join(each))) for each in _groups(texts)]
    written = model.line_each([form.asking(label) for form in forms], max_tokens=_TOKENS)
    kinds = (each.strip(' ."') for each in written)
    return list(dict.fromkeys(f"{label} {kind}." for kind in kinds if _PLAIN.fullmatch(kind)))


def _groups(texts: list[str]) -> list[list[str]]:
    """The closest few, then the closest few of the rest. Without the embedding model, as they come."""
    if len(texts) < 2:
        return []
    embedder = open_embedder()
    vectors = embedder.embed(texts) if embedder else np.eye(len(texts))
    likeness, left, groups = vectors @ vectors.T, list(range(len(texts))), list[list[str]]()

    def around(one: int) -> list[int]:
        return sorted(left, key=lambda other: -likeness[one, other])[:TOGETHER]

    while len(left) > 1 and len(groups) < GROUPS:
        closest = max(map(around, left), key=lambda group: float(likeness[np.ix_(group, group)].sum()))
        groups.append([texts[each] for each in closest])
        left = [each for each in left if each not in closest]
    return groups


def _text(miss: Past) -> str:
    card, mail = miss.verdict.card, miss.stored.mail
    return f"{line(mail.subject, 80)} | {line(card.gist if card else mail.text, 200)}"


def _fenced(text: str) -> str:
    return fence(Untrusted(text), "emails", steady=True)
