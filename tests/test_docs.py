import re
from pathlib import Path

from scripts.reference import reference

ROOT = Path(__file__).parents[1]


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text() == reference(), "run `make docs`"


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
