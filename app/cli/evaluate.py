"""`numseek eval`: the group of evaluation commands."""

import click

from numseek.cli.eval_linking import linking_command, reports_command
from numseek.cli.eval_nekg import nekg_command
from numseek.cli.eval_numq import numq_command
from numseek.cli.eval_reader import reader_command
from numseek.cli.eval_suite import suite_command


@click.group(
    "eval", commands=[suite_command, numq_command, nekg_command, linking_command, reports_command, reader_command]
)
def eval_command() -> None:
    """Score numseek and its baselines, and reproduce the two papers."""
