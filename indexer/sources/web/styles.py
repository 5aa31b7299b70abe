"""What a page's own CSS certainly says of its elements. In doubt, an element is left as it would be without styles."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

# For each property, the values that take effect. Any other value undoes them.
_EFFECTS = {"display": ("none",), "visibility": ("hidden", "collapse"), "text-decoration": ("line-through",)}
_DECLARATION = re.compile(
    r"\s*(display|visibility|text-decoration)(?:-line)?\s*:([^!]*)(!\s*important)?", re.IGNORECASE
)
_MAY_MATTER = re.compile("display|visibility|line-through", re.IGNORECASE)
_QUOTED = r"""\\.|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_COMMENT = re.compile(rf"({_QUOTED})|/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_STATEMENT = re.compile(rf"((?:{_QUOTED}|url\([^()]*+\)|[^{{}};])*+)([{{}};]|\Z)", re.DOTALL)
_SELECTOR_PART = re.compile(rf"\[(?:{_QUOTED}|[^\[\]])*+\]|[#.:]*+(?:\\.|[\w-])++|.", re.DOTALL)
# What hides an element only until the page's scripts have run.
_BEFORE_SCRIPTS = re.compile(r"cloak\b|\bno-?js\b|:not\(:defined\)")
_MOST_SELECTORS = 500


class _Setting(NamedTuple):
    """One declaration for one selector. Of those for a property, the heaviest and then the last wins."""

    weight: tuple[int, ...]
    selector: str
    name: str
    is_on: bool


def styled_elements(page: LexborHTMLParser) -> dict[str, set[int]]:
    """For "display", "visibility" and "text-decoration", the `mem_id` of each element that is hidden or struck out."""
    settings = [each for sheet in page.css("style") for each in _settings(sheet)]
    used = {each.name for each in settings if each.is_on}
    settings = [each for each in settings if each.name in used]
    applied = [(each, _matches(page, each.selector)) for each in settings] if len(settings) <= _MOST_SELECTORS else []
    for node in page.css("[style]"):
        if _MAY_MATTER.search(style := node.attrs.get("style") or "") or "text-decoration" in used:
            declared = _declared([text for text, _ in _STATEMENT.findall(_COMMENT.sub(r"\1", style))])
            applied += [(_Setting((important, 1), "", name, is_on), [node]) for name, is_on, important in declared]
    styled: dict[str, set[int]] = {name: set() for name in _EFFECTS}
    shown: dict[int, LexborNode] = {}
    for setting, nodes in sorted(applied, key=lambda pair: pair[0].weight):
        ids = {node.mem_id: node for node in nodes}
        (styled[setting.name].update if setting.is_on else styled[setting.name].difference_update)(ids)
        if setting.name == "visibility" and not setting.is_on:
            shown |= ids
    passed = set(styled["visibility"] & shown.keys())
    for key in shown.keys() - passed:  # Unlike `display`, `visibility` can be undone further in.
        holder = shown[key].parent
        while holder is not None and holder.mem_id not in passed:
            passed.add(holder.mem_id)
            styled["visibility"].discard(holder.mem_id)
            holder = holder.parent
    return styled


def _matches(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    with suppress(SelectolaxError):  # A browser also passes over a selector that it doesn't know.
        return page.css(selector)
    return []


def _settings(sheet: LexborNode) -> Iterator[_Setting]:
    """A rule that holds only on some screens, or only without scripts, can undo an effect but not cause one."""
    css, holder = sheet.text(), sheet.parent
    while holder is not None and holder.tag != "noscript":
        holder = holder.parent
    media, kind = ((sheet.attrs.get(name) or "").strip().lower() for name in ("media", "type"))
    holds = holder is None and media in ("", "all", "screen") and kind in ("", "text/css")
    opened: list[str] = []
    for text, end in _STATEMENT.findall(_COMMENT.sub(r"\1", css)) if _MAY_MATTER.search(css) else ():
        if end == "{":
            opened.append(text.strip())
            continue
        for name, is_on, important in _declared([text]):
            selectors = next((each for each in reversed(opened[-8:]) if not each.startswith("@")), "")
            is_certain = holds and len(opened) == 1 and not _BEFORE_SCRIPTS.search(selectors)
            for selector, weight in _selectors(selectors.replace("&", "*", 1)) if is_certain or not is_on else ():
                # Where the weight is not known, undoing wins.
                weight = weight if holds and len(opened) == 1 and weight else (0, 0, 0) if is_on else (99,)
                yield _Setting((important, 0, *weight), selector, name, is_on)
        if end == "}" and opened:
            opened.pop()


def _declared(statements: list[str]) -> Iterator[tuple[str, bool, bool]]:
    """Each property, whether it takes effect, and whether it is important."""
    for found in filter(None, map(_DECLARATION.match, statements)):
        name = found[1].lower()
        yield name, not set(found[2].lower().split()).isdisjoint(_EFFECTS[name]), bool(found[3])


def _selectors(selectors: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The selectors of a list, each with its specificity, unless that depends on a bracket such as :is(…)."""
    parts: list[str] = []
    depth = 0
    for part in [*_SELECTOR_PART.findall(selectors), ","]:
        depth += (part == "(") - (part == ")")
        if part != "," or depth:
            parts.append(part)
            continue
        if parts and not any(each.startswith(("::", ":before", ":after")) for each in parts):
            marks = [each[0] for each in parts]
            weight = marks.count("#"), sum(map(marks.count, ".[:")), sum(map(str.isalpha, marks))
            yield "".join(parts).strip(), () if "(" in marks else weight
        parts = []
