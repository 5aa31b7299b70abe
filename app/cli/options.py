"""Options that several commands share."""

import click

index_option = click.option(
    "--index",
    "location",
    required=True,
    envvar="NUMSEEK_INDEX",
    show_envvar=True,
    metavar="DIR",
    shell_complete=lambda ctx, param, incomplete: click.Path(file_okay=False).shell_complete(ctx, param, incomplete),
    help="The index: a folder, or an OpenSearch URL.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
