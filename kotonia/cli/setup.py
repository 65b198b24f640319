"""Setting up, and checking the set-up."""

import typer

from kotonia.cli.common import HomeOption, out
from kotonia.home import Home

app = typer.Typer()


@app.command()
def init(home: HomeOption = None) -> None:
    """Create the home. Nothing is overwritten."""
    place = Home.find(home)
    for path in place.create():
        out.print(f"Created {path}")
