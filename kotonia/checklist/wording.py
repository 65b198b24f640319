"""What Kotonia says about the checklist."""

from pathlib import Path

from kotonia.text.wording import Wording

say = Wording(Path(__file__).with_suffix(".toml"))
