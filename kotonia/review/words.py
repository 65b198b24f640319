"""The review's wording, in both languages."""

from pathlib import Path

from kotonia.text.wording import Forms

say = Forms(Path(__file__).with_suffix(".toml"))
