"""Which elements of a page a reader doesn't see, sees only as a menu, or sees struck out."""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from numseek.indexer.sources.web.styles import styled_elements

_NEVER_SHOWN = "head, script, style, template, title, desc, defs, metadata, datalist, iframe, noembed, noframes, rp"
_MARKED_HIDDEN = r"[hidden]:not([hidden=until-found]), dialog:not([open]), annotation, annotation-xml, ix\:header"
# Left open, these would take the rest of the page with them.
_HIDDEN_IF_CLOSED = {
    "nav": "nav",
    "noscript": "noscript",
    "select": "select:not([multiple]) option:not([selected]):not(:first-child)",
}
_FRAMEWORK_HIDDEN = '.hidden:not([class*=":"]), .d-none:not([class*=" d-"]:not([class$=" d-none"]))'
_STRUCK = "del, s, strike, .line-through, .text-decoration-line-through"


def hidden_and_struck(page: LexborHTMLParser, open_tags: Counter[str]) -> tuple[set[int], set[int]]:
    """The `mem_id` of each such element. `open_tags` counts the tags that the source never closes."""

    def ids(selector: str) -> set[int]:
        return {node.mem_id for node in page.css(selector)}

    selectors = [_NEVER_SHOWN, _MARKED_HIDDEN, *(each for tag, each in _HIDDEN_IF_CLOSED.items() if open_tags[tag] < 1)]
    if page.css_first("link[rel=stylesheet]"):
        selectors.append(_FRAMEWORK_HIDDEN)
    styled = styled_elements(page)
    hidden = styled["display"] | styled["visibility"] | ids(", ".join(selectors))
    # A script shows the body once the page has loaded.
    return hidden - ids("html, body"), styled["text-decoration"] | ids(_STRUCK)
