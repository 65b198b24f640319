"""`kotonia model`."""

from contextlib import closing
from typing import Annotated

import typer

from kotonia.cli.common import HomeOption
from kotonia.cli.console import err, out
from kotonia.errors import ModelError
from kotonia.home.config.model import ModelConfig

models = typer.Typer(name="model", help="Fetch a language model.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(models)


@models.command()
def pull(
    name: Annotated[
        str | None,
        typer.Argument(
            help="qwen3-4b (default), granite-3.3-2b, smollm3-3b, smollm2-1.7b, or OWNER/REPOSITORY[:FILE or :Q4_K_M]."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Fetch it again, even if it is cached.")] = False,
    home: HomeOption = None,
) -> None:
    """Fetch a model from Hugging Face, and check it. Every home that names no model of its own then uses it."""
    from kotonia.model import download, open_model
    from kotonia.ops import self_check

    path = download.pull_both(name, force=force)
    out.print(f"The model is ready: {path}")
    err.print("Checking it on a few plain mails.")
    with closing(open_model(ModelConfig(path=path))) as model:
        try:
            out.print(f"It passes the self-check: {self_check.run(model)}")
        except ModelError as error:
            err.print(f"Warning: {error}")
