"""Scores texts with tables as strings, and again saved as Word and PDF files, for docs/documents.md.

Each line of FILE has a "text" whose table is in Markdown or HTML. Where lines also have the queries "met" and "unmet",
a pair is right if the text meets the first and not the second.
"""

import json
import re
import subprocess
from collections.abc import Callable
from functools import partial
from html import escape, unescape
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import click
import docx
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from numseek import Document, Index
from numseek.indexer.sources.reader import Reader

Grid = list[list[str]]

_TABLE = re.compile(r"(<table>.*?</table>|(?:^\|[^\n]*\n?)+)", re.DOTALL | re.MULTILINE)
_HTML_CELL = re.compile(r"<t[dh]>(.*?)</t[dh]>", re.DOTALL)


def to_blocks(text: str) -> list[str | Grid]:
    """A text's paragraphs and tables."""
    blocks: list[str | Grid] = []
    for at, part in enumerate(_TABLE.split(text)):
        if at % 2 == 0:
            blocks += filter(str.strip, part.split("\n\n"))
        elif part[0] == "<":
            blocks.append([list(map(unescape, _HTML_CELL.findall(row))) for row in part.split("<tr>")[1:]])
        else:
            lines = (line.strip() for line in part.splitlines() if not line.startswith("|---"))
            blocks.append([[cell.strip() for cell in line[1:-1].split("|")] for line in lines])
    return blocks


def save_word(blocks: list[str | Grid], path: Path, style: str | None = "Table Grid") -> None:
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(len(block), max(map(len, block)), style)
        for row, texts in zip(table.rows, block, strict=True):
            for cell, text in zip(row.cells, texts, strict=False):
                cell.text = text
    document.save(str(path.with_suffix(".docx")))


def save_pdf(blocks: list[str | Grid], path: Path, *, ruled: bool, wrapped: bool) -> None:
    """Wrapped cells share the page's width. Otherwise each column is as wide as its longest cell."""
    left, right = (ParagraphStyle("", fontSize=8, leading=10, alignment=side, spaceAfter=8) for side in (0, 2))
    style = [("FONTSIZE", (0, 0), (-1, -1), 8), *([("GRID", (0, 0), (-1, -1), 0.5, "black")] if ruled else [])]
    story = []
    for block in blocks:
        if isinstance(block, str):
            story.append(Paragraph(escape(block), left))
        elif wrapped:
            others = max(map(len, block)) - 1
            cells = [[Paragraph(escape(text), right if at else left) for at, text in enumerate(row)] for row in block]
            story.append(Table(cells, [150, *[370 / others] * others], style=style, spaceAfter=12))
        else:
            story.append(Table(block, style=style, spaceAfter=12))
    SimpleDocTemplate(str(path.with_suffix(".pdf")), leftMargin=30, rightMargin=30).build(story)


WRITERS: dict[str, Callable[[list[str | Grid], Path], None]] = {
    "docx": save_word,
    "ruled": partial(save_pdf, ruled=True, wrapped=True),
    "ruled-wide": partial(save_pdf, ruled=True, wrapped=False),
    "borderless": partial(save_pdf, ruled=False, wrapped=True),
    "borderless-wide": partial(save_pdf, ruled=False, wrapped=False),
    "libreoffice": save_word,
    "libreoffice-borderless": partial(save_word, style=None),
}


def saved_and_read(texts: list[str], form: str, folder: Path) -> list[Document]:
    """The texts, saved in one form and read as `numseek index` reads them."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / str(at) for at in range(len(texts))]
    for text, path in zip(texts, paths, strict=True):
        WRITERS[form](to_blocks(text), path)
    if form.startswith("libreoffice"):
        command = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", folder, *folder.glob("*.docx")]
        subprocess.run(command, check=True, capture_output=True)
    return list(Reader([f"{path}.{'docx' if form == 'docx' else 'pdf'}" for path in paths]))


def rows_of_values(text: str) -> list[list[str]]:
    """The rows with a label and a number, without blank cells and spaces."""
    rows = (row for block in to_blocks(text) if not isinstance(block, str) for row in block)
    return [
        ["".join(cell.split()) for cell in row if cell]
        for row in rows
        if row and row[0] and any(re.fullmatch(r"[\W\d]*\d[\W\d]*", cell) for cell in row[1:])
    ]


def score_pairs(lines: list[dict[str, str]], documents: dict[str, Document], folder: Path) -> str:
    with Index(folder) as index:
        index.add(documents.values())

        def meets(line: dict[str, str], key: str) -> bool:
            hit = index.search(line[key], k=1, where={"id": documents[line["text"]].id})[0]
            return bool(hit.matches) and hit.satisfied

        verdicts = [(meets(line, "met"), meets(line, "unmet")) for line in lines]
    right, wrong = mean(met and not unmet for met, unmet in verdicts), mean(unmet for _, unmet in verdicts)
    return f"pairs {right:.1%}  wrongly met {wrong:.1%}"


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.argument("forms", nargs=-1, type=click.Choice(["strings", *WRITERS]))
@click.option("--keep", type=click.Path(path_type=Path), help="A folder to leave the saved files in.")
@click.option("--rows-only", is_flag=True, help="Only compare the rows, which needs no index.")
def main(file: Path, forms: tuple[str, ...], keep: Path | None, rows_only: bool) -> None:
    lines = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    texts = list(dict.fromkeys(line["text"] for line in lines))
    for form in forms or ("strings", "docx", "ruled", "borderless"):
        with TemporaryDirectory() as scratch:
            documents = [Document(str(at), text) for at, text in enumerate(texts)]
            if form != "strings":
                documents = saved_and_read(texts, form, (keep or Path(scratch)) / form)
            by_text = dict(zip(texts, documents, strict=True))
            read = {text: rows_of_values(document.text) for text, document in by_text.items()}
            same = mean(row in read[text] for text in texts for row in rows_of_values(text))
            scores = "" if rows_only or "met" not in lines[0] else score_pairs(lines, by_text, Path(scratch, "index"))
            click.echo(f"{form:24}rows as written {same:.1%}  {scores}")


if __name__ == "__main__":
    main()
