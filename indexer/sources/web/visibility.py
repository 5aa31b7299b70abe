"""Which elements of a page a reader doesn't see, or sees only as a menu."""

import re
from collections import Counter
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_NEVER_SHOWN = "head, script, style, template, title, desc, defs, metadata, datalist, iframe, noembed, noframes, rp"
_MARKED_HIDDEN = "[hidden]:not([hidden=until-found]), dialog:not([open]), annotation, annotation-xml"
# Left open, these would take the rest of the page with them.
_HIDDEN_IF_CLOSED = {
    "nav": "nav",
    "noscript": "noscript",
    "select": "select:not([multiple]) option:not([selected]):not(:first-child)",
}
_FRAMEWORK_CLASSES = '.hidden:not([class*=":"]), .d-none:not([class*=" d-"]:not([class$=" d-none"]))'
_DISPLAY = re.compile(r"(?<![\w-])(?:display|visibility)\s*:\s*([\w-]+)", re.IGNORECASE)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_MOST_SELECTORS = 500


def hidden_elements(page: LexborHTMLParser, open_tags: Counter[str]) -> set[int]:
    """The `mem_id` of each element to leave out. `open_tags` counts the tags that the source never closes."""
    selectors = [_NEVER_SHOWN, _MARKED_HIDDEN, *(each for tag, each in _HIDDEN_IF_CLOSED.items() if open_tags[tag] < 1)]
    if page.css_first("link[rel=stylesheet]"):
        selectors.append(_FRAMEWORK_CLASSES)
    hidden = _hidden_by_sheets(page)
    for node in page.css("[style]"):
        hides = _hides(node.attrs.get("style") or "")
        if hides is not None:
            (hidden.add if hides else hidden.discard)(node.mem_id)
    hidden |= _ids(page.css(", ".join(selectors)))
    return hidden - _ids(page.css("html, body"))  # A script shows these once the page has loaded.


def _ids(nodes: list[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def _hides(declarations: str) -> bool | None:
    """Whether a style hides its element, or None if it doesn't say."""
    values = {value.lower() for value in _DISPLAY.findall(declarations)}
    return not values.isdisjoint(("none", "hidden", "collapse")) if values else None


def _hidden_by_sheets(page: LexborHTMLParser) -> set[int]:
    """The elements that the page's own style sheets hide, and show on no kind of screen."""
    rules: list[tuple[str, bool]] = []
    for sheet in page.css("style:not([media=print])"):
        opened: list[str] = []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", sheet.text())):
            if brace == "{":
                opened.append(text.rpartition(";")[2].strip())
            elif opened:
                selectors, hides = opened.pop(), _hides(text)
                if hides is False or (hides and not opened):
                    rules += [(selector, hides) for selector in selectors.split(",") if "::" not in selector]
    if not any(hides for _, hides in rules) or len(rules) > _MOST_SELECTORS:
        return set()
    hidden: set[int] = set()
    for selector, hides in sorted(rules, key=lambda rule: (rule[0].count("#"), sum(map(rule[0].count, ".[:")))):
        with suppress(SelectolaxError):  # A browser also passes over a selector that it doesn't know.
            (hidden.update if hides else hidden.difference_update)(_ids(page.css(selector)))
    return hidden
