"""What Kotonia says in pushes and on the phone."""

from pathlib import Path

from kotonia.text.wording import Wording, Words

say = Wording(Path(__file__).with_suffix(".toml"))


def counted(number: int, noun: str) -> Words:
    """`noun` has a form for one, and with an s for several."""
    return say(noun if number == 1 else f"{noun}s", number)
