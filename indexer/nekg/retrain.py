"""`python -m numseek.indexer.nekg.retrain FILE` trains the table that ships as data/path32.npz."""

from pathlib import Path

import click

from numseek.indexer.errors import NumseekError
from numseek.indexer.nekg.embedding import NEKG
from numseek.indexer.nekg.scales import DIMENSIONS


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def retrain_command(file: Path) -> None:
    """Train the table that search uses, and write it to FILE."""
    try:
        NEKG.train(0, 1, form="path", dimensions=DIMENSIONS, seed=0).save(file)
    except NumseekError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    retrain_command()
