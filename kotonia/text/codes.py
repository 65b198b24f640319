"""Sign-in codes, which a push must not carry."""

import re

from kotonia.text.folding import narrow
from kotonia.text.mail import Mail

MASK = "••••"

_SEARCHED = 5000  # characters; a code stands near the top
_SHOWN = 30_000  # characters of a mail that chat shows
_NEAR = 200  # characters between a code and the word for it
# A booking's or an offer's "code" lets nobody in.
_NAMED = re.compile(
    r"""(?<!booking\ )(?<!reservation\ )(?<!promo\ )(?<!discount\ )(?<!coupon\ )
        (?<!zip\ )(?<!sort\ )(?<!post\ )(?<!postal\ )
        \b(?: (?:pass|sicherheits|bestätigungs)?codes? | c[óo]digo | otp | pin | password | token | 2fa
            | (?:verification|security)\ number )\b
      | (?<!予約)(?<!クーポン)(?<!バー)(?<!QR)コード | (?:認証|暗証|確認)(?:番号|キー) | パスワード
      | 验证码 | 인증\ ?번호""",
    re.IGNORECASE | re.VERBOSE,
)
# 482913, 482 913, k7Tq2 and ABCD-EFGH, but no part of a sum, a date, a time or a phone number
_CODE = re.compile(
    r"""(?<![A-Za-z0-9$£€¥])(?<![0-9][-.,:/])(?:
        [0-9]{3,4}[ -][0-9]{3,4} | [0-9](?:[ ][0-9]){3,7} | [0-9]{4,10}(?![年円])
      | [A-Z0-9]{3,5}(?:-[A-Z0-9]{3,5}){1,2}
      | (?=[A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{5,16}
      | (?:(?<=:\ )|(?<=:)|(?<=\n)|(?<=is\ ))[A-Z]{6,8}(?=[.\n]|$)
    )(?![A-Za-z0-9])(?![-.,:/][0-9])""",
    re.VERBOSE,
)
# e.g. sign-in
_SIGNING_IN = re.compile(
    r"(?:sign|log)[- ]?(?:in|on)|verif|one[- ]time|security|authenticat|two[- ](?:step|factor)|2fa|otp|passcode|reset"
    r"|認証|ログイン|サインイン|ワンタイム|確認コード|再設定",
    re.IGNORECASE,
)
_SIX = re.compile(r"[0-9]{3}[ -]?[0-9]{3}")  # e.g. 482 913
# e.g. sign-in codes
_WANTED = re.compile(
    rf"(?:{_SIGNING_IN.pattern})\w* ?(?:codes?\b|コード|番号)"
    r"|subject:.*(?:code|コード)|\b(?:otps?|passcodes?)\b|確認コード",
    re.IGNORECASE,
)
# e.g. never
_DENYING = re.compile(r"\b(?:not?|never|except|ignore|skip)\b|n['’]t\b|不要|いらない|無視|以外|除", re.IGNORECASE)


def codes_in(text: str) -> list[str]:
    """Near a word for a code, or six digits near a word for signing in. To hide too much costs little."""
    return list(
        dict.fromkeys(_near(_NAMED, text) + [each for each in _near(_SIGNING_IN, text) if _SIX.fullmatch(each)])
    )


def codes_of(mail: Mail) -> list[str]:
    return codes_in(f"{mail.subject.raw}\n{mail.text.raw[:_SEARCHED]}")


def codes_anywhere(mail: Mail) -> list[str]:
    """For a reader who is shown the whole text."""
    text = mail.text.raw[:_SHOWN]
    further = (text[start : start + _SEARCHED] for start in range(_SEARCHED // 2, len(text), _SEARCHED // 2))
    return codes_of(mail) + [code for each in further for code in codes_in(each)]


def sign_in_code(mail: Mail) -> str | None:
    """If a code is all that the mail is about: it stands in the first lines, which speak of signing in."""
    opening = f"{mail.subject.raw}\n{mail.text.raw[: 2 * _NEAR]}"
    return next(iter(_near(_NAMED, opening)), None) if _SIGNING_IN.search(opening) else None


def asks_for_codes(topic: str) -> bool:
    """For a line of the checklist. One that also says no to something may be saying no to them."""
    return bool(_WANTED.search(topic)) and not _DENYING.search(topic)


def masked(text: str, codes: list[str]) -> str:
    """Also where a code is spaced out, or written in full width."""
    squashed = _squashed(text)
    for code in (each for each in codes if _squashed(each) in squashed):
        letters = (f"[{char}{chr(ord(char) + 0xFEE0)}]" for char in code if char.isalnum())
        text = re.sub(rf"(?<![0-9A-Za-z]){'[ -]?'.join(letters)}(?![0-9A-Za-z])", MASK, text, flags=re.IGNORECASE)
    return text


def _near(words: re.Pattern[str], text: str) -> list[str]:
    text = narrow(text[:_SEARCHED])
    places = [match.start() for match in words.finditer(text)]
    found = (match for match in _CODE.finditer(text) if any(abs(match.start() - at) <= _NEAR for at in places))
    return [match[0] for match in found if not _is_year(match)]


def _squashed(text: str) -> str:
    return narrow(text).lower().replace(" ", "").replace("-", "")


def _is_year(match: re.Match[str]) -> bool:
    """Unless it is called the code."""
    before = match.string[max(match.start() - 8, 0) : match.start()]
    return (
        "2020" <= match[0] <= "2039" and len(match[0]) == 4 and not before.rstrip().endswith((":", " is", "は", "code"))
    )
