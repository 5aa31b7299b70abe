"""Markdown files, with their headings and tables, and without the markup that would part numbers from their units."""

import re
from collections import Counter
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.prose import whole_text
from numseek.indexer.sources.source import Source
from numseek.indexer.sources.web.nesting import ENDS, VOID
from numseek.indexer.sources.web.pages import visible

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_FOOTNOTE = re.compile(r"^\[(?=\^)", re.MULTILINE)  # CommonMark would take a short one for a link's address.
_TAG = re.compile(r"<!--|-->|<[?!]|<(/?)([a-zA-Z][\w-]*+)(?:[^<>]*+>)?")
# What these hold is not shown, or is not read as Markdown.
_SWALLOWING = re.compile(
    r"<(!--|[?!]|(?:script|style|title|textarea|select|template|noscript|iframe|noembed|noframes|xmp|plaintext"
    r"|datalist|dialog|head|desc|defs|metadata|annotation|rp|frameset)(?![\w-]))",
    re.IGNORECASE,
)
_COLUMN_GAP = re.compile(r"\S(?:\t|   | \| )[ \t]*\S")
_DEEPEST = 100  # a list takes two levels


def read_markdown(source: Source, encoding: str) -> dict[str, Any]:
    """The text that a renderer shows. Front matter gives the fields."""
    import yaml  # type: ignore[import-untyped, unused-ignore]

    text, fields = whole_text(source, encoding), {}
    if found := _FRONT_MATTER.match(text):
        try:
            matter = yaml.load(found[1], yaml.BaseLoader)  # All strings, since YAML would read 02134 as octal.
        except (yaml.YAMLError, RecursionError):
            matter = None  # Two horizontal rules with prose between them.
        if isinstance(matter, dict):
            text, fields = text[found.end() :], matter
    page = visible(source, _to_html(source, _FOOTNOTE.sub(r"\\[", text)))
    return page | fields | {"text": page["text"]}


def _to_html(source: Source, text: str) -> str:
    parser = _parser()
    tokens = parser.parse(text)
    closed = Counter(found[2].lower() for found in _TAG.finditer(text) if found[1])
    for at, token in enumerate(tokens):
        if token.level >= _DEEPEST - 1 and token.map:  # The parser drops what lies deeper.
            raise NumseekError(
                f"{source.name}: its lists or quotes are nested past the limit of {_DEEPEST // 2} levels"
            )
        if token.type == "html_block":
            _show_bare_tags([token], closed)
        elif token.type == "inline":
            _show_bare_tags([child for child in token.children or () if child.type == "html_inline"], closed)
            lines = token.content.split("\n")
            if tokens[at - 1].tag == "p" and sum(bool(_COLUMN_GAP.search(line)) for line in lines) > max(
                len(lines) / 2, 1
            ):
                tokens[at - 1].tag = tokens[at + 1].tag = "pre"  # a table that was typed with tabs or spaces
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import html_block

    def closed_html_block(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        opener = _SWALLOWING.match(state.src, state.bMarks[line] + state.tShift[line])
        return (not opener or _is_closed(opener)) and html_block(state, line, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.block.ruler.at("html_block", closed_html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def _is_closed(opener: re.Match[str]) -> bool:
    """Whether the next tag of this name is its end, and is not just quoted as code."""
    name = re.escape(opener[1])
    following = re.compile(r"<!--|(-->)" if opener[1] == "!--" else rf"<(/)?{name}", re.IGNORECASE)
    found = following.search(opener.string, opener.end())
    return bool(found and found[1] and opener.string[found.start() - 1] != "`")


def _show_bare_tags(tokens: list["Token"], closed: Counter[str]) -> None:
    """Turn into text the tags that prose only mentions, such as `<script>` or `<your key>`: those that nothing ends."""
    html = "\0".join(token.content for token in tokens)

    def shown(tag: re.Match[str]) -> str:
        if opener := _SWALLOWING.match(html, tag.start()):
            is_markup = _is_closed(opener) or html[tag.start() : tag.start() + 9].lower() == "<!doctype"
        elif tag[1] or not tag[2]:
            is_markup = True
        else:
            name = tag[2].lower()
            is_markup = tag[0][-1] == ">" and bool(
                closed[name] or name in VOID or (name in ENDS and name != "a") or tag[0][-2] == "/"
            )
        return tag[0] if is_markup else escape(tag[0], quote=False)

    for token, content in zip(tokens, _TAG.sub(shown, html).split("\0"), strict=False):
        token.content = content
