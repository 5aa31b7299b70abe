"""`numseek eval reader`: trains the reader of prose."""

from pathlib import Path
from shutil import copyfile

import click

from numseek.cli.eval_common import print_table, showing_progress
from numseek.cli.options import json_option
from numseek.cli.terminal import print_json
from numseek.indexer.errors import NumseekError, require

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("reader")
@click.option("--data", type=_FOLDER, required=True, help="The folder that has links/ and tagged/.")
@click.option("--work", type=_FOLDER, required=True, help="Where each step is kept, so that a stopped run resumes.")
@click.option("--out", type=_FOLDER, help="Copy the model and its weights to this folder.")
@click.option("--seed", default=0, show_default=True, help="Sets every random choice.")
@json_option
def reader_command(data: Path, work: Path, out: Path | None, seed: int, as_json: bool) -> None:
    """Train the reader of prose, and score it on the sources and texts that it was not trained on."""
    if not ((data / "links").is_dir() and (data / "tagged").is_dir()):
        raise NumseekError(f"{data} must have the folders links and tagged, which docs/reader.md describes")
    for module in "torch", "faker", "onnx":
        require(module, "research")
    from numseek.engine.conditions.reader.combination import WEIGHTS
    from numseek.engine.conditions.reader.model import MODEL, TOKENIZER
    from numseek.eval.reader.course import train_reader
    from numseek.eval.reader.study import study

    with showing_progress() as progress:
        train_reader(data, work, seed, progress)
        report = study(data, work, seed, progress)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        for name in MODEL, TOKENIZER, WEIGHTS.name:
            copyfile(work / name, out / name)
    if as_json:
        print_json(report)
        return
    rows = [
        [name, f"{own.pop('queries'):,}", *(f"{share:.1%}" for share in own.values())] for name, own in report.items()
    ]
    print_table(["Source", "Queries", "Right by the rules", "Wrong by the rules", "Right", "Wrong"], rows)
