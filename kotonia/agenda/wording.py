"""What Kotonia says in the agenda, the brief and lists of items."""

from pathlib import Path

from kotonia.text.wording import Wording

say = Wording(Path(__file__).with_suffix(".toml"))
