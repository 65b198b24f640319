"""What Kotonia says in pushes and on the phone."""

from datetime import date
from pathlib import Path

from kotonia.text.wording import Forms, Words

say = Forms(Path(__file__).with_suffix(".toml"))


def day(when: date) -> Words:
    return Words(f"{when:%a} {when.day} {when:%b}", f"{when.month}月{when.day}日({'月火水木金土日'[when.weekday()]})")


def counted(number: int, noun: str) -> Words:
    """`noun` has a form for one, and with an s for several."""
    return say(noun if number == 1 else f"{noun}s", number)
