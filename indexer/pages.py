"""Which page of its source a place in a document is on."""

from numseek.indexer.document import Document

PAGE_BREAK = "\f"
# LangChain's PDF loaders count `page` from 0, and put one of these beside it.
_BESIDE_PAGE_FROM_ZERO = ("total_pages", "page_label")


def join_pages(pages: list[str]) -> str:
    """One text with a form feed between pages. A lone page ends in one, which tells it from a text without pages."""
    return f"\n{PAGE_BREAK}\n".join(pages) if len(pages) > 1 else f"{pages[0]}\n{PAGE_BREAK}"


def page_at(document: Document, offset: int) -> int | None:
    """The page or slide, from 1, that holds an offset in the document's text. None if its source has no pages."""
    first = _stated_page(document)
    if first is None and PAGE_BREAK not in document.text:
        return None
    return (first or 1) + document.text.count(PAGE_BREAK, 0, offset)


def _stated_page(document: Document) -> int | None:
    """The page that a loader says a record starts on."""
    fields = document.fields
    for name in ("page_number", "page", "page_label"):
        value = fields.get(name)
        written = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if written.isdecimal() and len(written) < 7:
            from_zero = name == "page" and any(other in fields for other in _BESIDE_PAGE_FROM_ZERO)
            return max(int(written) + from_zero, 1)
    return None
