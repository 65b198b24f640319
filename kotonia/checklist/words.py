"""What Kotonia says about the checklist."""

from pathlib import Path

from kotonia.text.wording import Forms

say = Forms(Path(__file__).with_suffix(".toml"))
