"""What Kotonia says in chat and in the reports of tasks."""

from pathlib import Path

from kotonia.text.wording import Forms

say = Forms(Path(__file__).with_suffix(".toml"))
