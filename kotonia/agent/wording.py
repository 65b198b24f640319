"""What Kotonia says in chat and in the reports of tasks."""

from pathlib import Path

from kotonia.text.wording import Wording

say = Wording(Path(__file__).with_suffix(".toml"))
