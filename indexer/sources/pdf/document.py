"""PDF files as Markdown, page by page."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise, takewhile
from typing import Any

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.limits import MAX_DOCUMENT_CHARACTERS
from numseek.indexer.pages import join_pages
from numseek.indexer.sources.grids import write_grid
from numseek.indexer.sources.pdf.aligned import find_tables
from numseek.indexer.sources.pdf.columns import in_reading_order
from numseek.indexer.sources.pdf.content import Content, estimate_characters, read_content
from numseek.indexer.sources.pdf.lines import is_amount, to_lines
from numseek.indexer.sources.pdf.prose import Block, join_wrapped, mend_broken_words, to_paragraphs
from numseek.indexer.sources.pdf.ruled import take_ruled_tables
from numseek.indexer.sources.prose import check_size
from numseek.indexer.sources.source import Source

_PAGE_NUMBER = re.compile(r"(?:page |[A-Z]-|[-–] ?)?(\d{1,4})(?: ?[-–.]| ?(?:of|/) ?\d{1,4})?", re.IGNORECASE)
_CLOSING_NOTE = re.compile(r"(\([^()]{3,120}\))[:.]?$")
_BLOCKS_IN_A_MARGIN = 4
_LONGEST_HEADING = 160
_MOST_ON_A_PAGE = 1_000_000  # characters


def read_pdf(source: Source) -> dict[str, Any]:
    """The headings, paragraphs and tables of every page."""
    pages, characters = [], 0
    with source.path.open("rb") as file, closing(_open(source, file)) as document:
        logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # It warns of XFA, whose values the fields have too.
        document.init_forms()
        is_measured = False
        for number in range(len(document)):
            with closing(document[number]) as page:
                _check_page(source, page, number)
                contents = read_content(page)
            characters += sum(len(word.text) + 1 for content in contents for word in content.words)
            check_size(source, characters)
            if not is_measured and characters * len(document) > MAX_DOCUMENT_CHARACTERS * (number + 1):
                is_measured = True
                _check_length(source, document)
            pages.append([block for content in contents for block in _blocks(content)])
    if not any(pages):
        raise NumseekError(f"{source.name}: it has no text. If it is a scan, run OCR on it first")
    if blank := pages.count([]):
        source.note(f"{blank} of its {len(pages)} pages have no text, and may be scans")
    _drop_page_numbers(pages)
    running = _running_blocks(pages)
    bodies = [[block for block in page if id(block) not in running] for page in pages]
    _drop_heads_over_tables(pages, running)
    for before, page in pairwise(bodies):
        _continue_table(before, page)
    _mark_headings([block for page in bodies for block in page])
    return {"text": mend_broken_words(join_pages(["\n\n".join(filter(None, map(_write, page))) for page in pages]))}


def _open(source: Source, file: Any) -> Any:
    pdfium = require("pypdfium2", "files")
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise NumseekError(f"{source.name}: it needs a password; save a copy without one") from None
        if error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
            raise NumseekError(f"{source.name}: it is locked by rights management; save an unlocked copy") from None
        raise


def _check_page(source: Source, page: Any, number: int) -> None:
    if estimate_characters(page) > _MOST_ON_A_PAGE:
        raise NumseekError(f"{source.name}, page {number + 1}: it is over the limit of {_MOST_ON_A_PAGE:,} characters")


def _check_length(source: Source, document: Any) -> None:
    """Counting is many times quicker than reading."""
    characters = 0
    for number in range(len(document)):
        with closing(document[number]) as page:
            _check_page(source, page, number)
            check_size(source, characters := characters + page.get_textpage().count_chars())


def _blocks(content: Content) -> Iterator[Block]:
    ruled, words = take_ruled_tables(content)
    held = None
    for lines in in_reading_order(sorted(ruled + to_lines(words), key=lambda line: line.baseline)):
        margin, taken = max(line.right for line in lines), 0
        blocks: list[Block] = []
        for start, end, grid in find_tables(lines, content):
            blocks += to_paragraphs(lines[taken:start], margin)
            blocks.append(Block("", lines[start].baseline, lines[start].size, grid=grid))
            taken = end
        blocks += to_paragraphs(lines[taken:], margin)
        if held and held.text[-1:] not in ".:!?" and blocks[0].text[:1].islower():  # It runs on in the next column.
            held.text = join_wrapped([held.text, blocks.pop(0).text])
        yield from blocks
        held = blocks[-1] if blocks else held


def _write(block: Block) -> str:
    return "\n\n".join(filter(None, [block.text, write_grid(block.grid)]))


def _drop_page_numbers(pages: list[list[Block]]) -> None:
    """A number alone at a page's top or bottom is its number if it keeps step with the pages."""
    found = [
        (block, int(number[1]) - at)
        for at, page in enumerate(pages, 1)
        for block in page[:1] + page[1:][-2:]
        if (number := _PAGE_NUMBER.fullmatch(block.text))
    ]
    steps = Counter(step for _, step in found)
    for block, step in found:
        if step == 0 or steps[step] > 1:
            block.text = ""


def _running_blocks(pages: list[list[Block]]) -> set[int]:
    """The ids of the page numbers, and of the headers and footers that pages repeat."""

    def key(block: Block) -> tuple[str, int]:
        text = _write(block)
        return text if block.bold else re.sub(r"\d+", "0", text), round(block.baseline / 4)

    margins = [
        [block for block in page[:_BLOCKS_IN_A_MARGIN] + page[_BLOCKS_IN_A_MARGIN:][-2:] if len(block.grid) < 2]
        for page in pages
    ]
    counts = Counter(each for margin in margins for each in set(map(key, margin)))
    least = 2 if len(pages) < 4 else 3
    seen, running = set(), set()
    for block in (block for margin in margins for block in margin):
        is_first_title = block.bold and key(block) not in seen
        if not _write(block) or (counts[key(block)] >= least and not is_first_title):
            running.add(id(block))
        seen.add(key(block))
    return running


def _drop_heads_over_tables(pages: list[list[Block]], running: set[int]) -> None:
    """A running head would pass for the caption of a table that opens a page. One that mostly heads prose is none."""
    over_tables: list[Block] = []
    balance: Counter[str] = Counter()
    for page in pages:
        heads = list(takewhile(lambda block: id(block) in running, page))
        opens_with_table = any(block.grid for block in page[len(heads) :][:1])
        over_tables += heads if opens_with_table else []
        balance.update({block.text: -1 if opens_with_table else 1 for block in heads})
    for block in over_tables:
        if balance[block.text] > 0 and not _CLOSING_NOTE.search(block.text):
            block.text = ""


def _continue_table(before: list[Block], page: list[Block]) -> None:
    """Give a table that runs over from the page before its headers and its note of the units again."""
    if len(page) > 1 and page[0].text[:1].islower() and len(page[0].text) < _LONGEST_HEADING:
        cut, *page = page  # the end of the last row's label
    else:
        cut = None
    if not (before and page and before[-1].grid and page[0].grid):
        return
    table, rest = before[-1], page[0]
    if cut:
        table.grid[-1][0], cut.text = join_wrapped([table.grid[-1][0], *cut.text.split("\n")]), ""
    missing = max(map(len, rest.grid)) - max(map(len, table.grid))
    if missing == 1 and len(table.grid) == 1:  # Only the header, with no label, was left behind.
        table.grid[0].insert(0, "")
    elif missing:
        return
    header = list(takewhile(lambda row: not any(map(is_amount, row[1:])), table.grid))
    while header and len(header[-1]) == 1:
        header.pop()
    if rest.grid[0] != table.grid[0]:
        first_values = next((row[1:] for row in rest.grid if len(row) > 1), [])
        if len(header) < len(table.grid) and not any(map(is_amount, first_values)):
            return
        rest.grid = (header if len(header) < len(table.grid) else header[:1]) + rest.grid
    if note := _CLOSING_NOTE.search((table.text or (before[-2].text if len(before) > 1 else ""))[-130:]):
        rest.text = note[1]


def _mark_headings(blocks: list[Block]) -> None:
    """Short paragraphs in larger, bold or italic type are headings, and the more striking the higher."""
    prose = [block for block in blocks if block.text and not block.grid]
    styles: Counter[tuple[int, bool, bool]] = Counter()
    for block in blocks:
        styles[round(block.size), block.bold, block.italic] += len(_write(block)) // (4 if block.grid else 1)
    size, bold, italic = max(styles, key=styles.__getitem__, default=(0, False, False))

    def rank(block: Block) -> tuple[int, bool, bool, bool] | None:
        text, is_larger = block.text, block.size > 1.15 * size
        if len(text) > _LONGEST_HEADING or text.count("\n") > 2 or text[0] == "(" or not any(map(str.isalpha, text)):
            return None
        is_stressed = block.size > 0.85 * size and ((block.bold and not bold) or (block.italic and not italic))
        if not (is_larger or is_stressed) or (text[-1] in ".,;" and text.count(" ") > 7):
            return None
        return round(block.size), block.bold, text.isupper(), not block.italic

    ranks = [rank(block) for block in prose]
    levels = {each: min(level, 6) for level, each in enumerate(sorted(set(filter(None, ranks)), reverse=True), 1)}
    for block, each in zip(prose, ranks, strict=True):
        if each:
            lines = block.text.split("\n")
            title = list(takewhile(lambda line: line[0] != "(", lines))
            block.text = "\n\n".join(["#" * levels[each] + " " + " ".join(title), *lines[len(title) :]])
