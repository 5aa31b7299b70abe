"""Takes out Markdown's inline marks, the LaTeX that converters leave in it, and a terminal's colour codes."""

import re
import unicodedata
from collections.abc import Iterator

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.text.rewrite import Rewrite

Edit = tuple[int, int, str]

_MAY_HOLD_MARKS = deferred(r"[\\*_`\[^\u3380-\u33df]|~~")
_MARK = deferred(
    r"""(?=[\\*_`\[!$~\x1b\u3380-\u33df])(?:
      (?P<math>\$\$[^$]{1,300}+\$\$ | \$[^$\n\\^_{]{0,80}+[\\^_{](?:\\[^\n]|[^$\n\\]){0,200}+\$(?!\d)
        | \\\((?=[^()\n]{0,80}?(?:\^|\\[a-z%,]))[^\n]{1,200}?\\\))
    | (?P<command>\\(?:[a-zA-Z]{2,16}+(?:\{[^{}\n]{0,60}+\}){0,2}|,(?<=\d\\,)))
    | \\(?P<escaped>[!-/:-@\[-`{-~])
    | (?P<squared>[\u3380-\u33df])  # a unit in one character, such as ㎏
    | (?P<note>\x1b\[[\d;]{0,40}+m|\[\^[\w-]{1,20}+\]|(?<=[^\s\]\[])(?:\[\d{1,3}\]){1,9}(?!\())
    | !?\[(?P<label>[^\[\]\n]{0,300}+)\]\((?:[^\s()<>]|\([^\s()<>]{0,100}+\)){1,2000}+(?:\ "[^"\n]{0,200}+")?\)
    | (?<![\w*`])(?P<stars>\*{1,3}+|_{1,3}+|~~|`)(?=[^\s`])(?P<stressed>[^\n]{1,160}?)(?<=[^\s\\*_])(?P=stars)(?![*_\d])
    )""",
    re.VERBOSE,
)
_IN_MATH = deferred(
    r"""(?P<degree>\^\ ?\{?\ ?\\circ\b\ ?\}?\ ?)
    | (?P<note>(?:(?<=\$)|\{\})\^\{?[\w,*()]{1,6}\}?(?=\$))
    | \^\ ?\{\ ?(?P<power>[-+−]?\ ?\d{1,3})\ ?\}
    | \\[dt]?frac\{(?P<above>\d{1,4})\}\{(?P<below>\d{1,4})\}
    | \\(?P<name>mu\ |[a-zA-Z]++|.) | (?P<tie>~) | [{}$_]""",
    re.VERBOSE,
)
_COMMAND = deferred(r"\\([a-zA-Z]+|,)")
_SYMBOLS = wordlists.pairs("markup.txt", "latex symbols")
_FONTS = wordlists.words("markup.txt", "latex fonts")
_SPACES = wordlists.words("markup.txt", "latex spaces") | {" "}
# What tells a formula from the words between two prices.
_FORMULA = deferred(r"\\[a-zA-Z%,;$]|[\^_]\{|\^-?\d")
_PROSE = deferred(r"(?<![\\{\w])[a-z]{2,} [a-z]{2,} (?![^{}]*\})|\|")


def without_markdown(source: str) -> Rewrite:
    """The source without emphasis, links, footnote marks, escapes and LaTeX."""
    rewrite = Rewrite(source)
    if _MAY_HOLD_MARKS.search(source):
        for edit in _edits(source, 0, len(source)):
            rewrite.replace(*edit)
    return rewrite


def _edits(source: str, at: int, end: int) -> Iterator[Edit]:
    while mark := _MARK.search(source, at, end):
        start, at = mark.span()
        kind = mark.lastgroup
        if kind in ("label", "stressed"):
            yield start, mark.start(kind), ""
            yield from _edits(source, *mark.span(kind))
            yield mark.end(kind), at, ""
        elif kind == "escaped":
            yield start, at, "¦" if mark[kind] == "|" else mark[kind]
        elif kind == "squared":
            yield start, at, unicodedata.normalize("NFKC", mark[0])
        elif kind == "note":
            yield start, at, ""
        elif _is_latex(mark):
            yield from ((*part.span(), _spelled(part)) for part in _IN_MATH.finditer(source, start, at))
        else:
            at = start + 1


def _is_latex(mark: re.Match[str]) -> bool:
    if command := _COMMAND.match(mark[0]):
        return command[1] in _SYMBOLS or command[1] in _FONTS or command[1] in _SPACES
    return bool(_FORMULA.search(mark[0])) and not _PROSE.search(mark[0])


def _spelled(part: re.Match[str]) -> str:
    if part["degree"]:
        return "°"
    if part["power"]:
        return "^" + part["power"].replace(" ", "")
    if part["above"]:
        return f" {part['above']}/{part['below']}"
    name = part["name"] or ""
    if part["tie"] or name in _SPACES:
        return "\u2009" if name == "," else " "  # a thin space may group digits
    name = name.strip()
    return _SYMBOLS.get(name, "" if name in _FONTS or name in "()!" else name)
