"""Finds the spelling of a unit or currency at a token."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.conventions import Conventions
from numseek.indexer.reading.quantities.table import LENGTHS, LISTED, PREFIXED, SI_PREFIXES
from numseek.indexer.reading.text.tokens import Tokens

_CODES_THAT_ARE_UNITS = wordlists.words("context.txt", "codes that are units")
_ONLY_AS_WRITTEN = wordlists.words("context.txt", "only as written")
_TONS = {"short": "ton", "metric": "metric_ton", "long": "long_ton"}
_POWER_BEFORE = {word: int(power) for word, power in wordlists.pairs("numbers.txt", "powers").items()}
_POWER_AFTER = {"2": 2, "²": 2, "3": 3, "³": 3}
_LOCAL_SPELLINGS = {country: spelled for country, *spelled in wordlists.rows("local_currencies.tsv", 3)}
_How = Literal["any case", "exact", "override"]


class _Node:
    """A place in a trie of lower-case tokens."""

    __slots__ = ("any_case", "exact", "following")

    def __init__(self) -> None:
        self.any_case: str | None = None
        self.exact: dict[str, str] = {}
        self.following: dict[str, _Node] = {}

    def reach(self, spelling: str) -> "_Node":
        """The place that a spelling leads to, which is made if it is new."""
        node = self
        for key in _keys(spelling):
            node = node.following.get(key) or node.following.setdefault(key, _Node())
        return node


class Lexicon:
    """Every spelling of every unit, under one choice of settings.

    The trie is built an initial at a time, since a query needs little of it.
    """

    def __init__(self, settings: Conventions) -> None:
        self.own = frozenset(settings.units)
        self._spellings: defaultdict[str, list[tuple[str, str, _How]]] = defaultdict(list)
        self._branch = word_cache(4096)(self._built_branch)
        chosen = {"dollar": settings.dollar, "ton": _TONS[settings.ton]}
        for code, _, any_case, exact in wordlists.rows("currencies.tsv", 4):
            self._add(code, any_case, f"{exact},{code}" if code not in _CODES_THAT_ARE_UNITS else exact)
        spelled = [[row.name, row.any_case, row.exact] for row in LISTED.values()] + wordlists.rows("aliases.tsv", 3)
        for name, any_case, exact in spelled:
            self._add(chosen.get(name, name), any_case, exact)
        for row in PREFIXED.values():
            self._add(row.name, row.any_case, row.exact)
        if local := _LOCAL_SPELLINGS.get(settings.locale.rpartition("-")[2].upper()):
            self._note(local[0], local[1].split(","), "override")
        for name in settings.units:
            self._note(name, name.lower().split(","), "override")

    def _add(self, name: str, any_case: str, exact: str) -> None:
        self._note(name, any_case.split(","), "any case")
        self._note(name, exact.split(","), "exact")

    def _note(self, name: str, spellings: list[str], how: _How) -> None:
        for spelling in filter(None, spellings):
            is_plain = spelling[0].isascii() and spelling[0].isalpha()
            initial = spelling[0].lower() if is_plain else "".join(_keys(spelling))[:1]
            self._spellings[initial].append((spelling, name, how))

    def _built_branch(self, initial: str) -> dict[str, _Node]:
        """The first tokens that have this initial. Of two units with one spelling, the later wins."""
        root = _Node()
        for spelling, name, how in self._spellings.get(initial, ()):
            if how == "exact":
                root.reach(spelling).exact[spelling.replace(" ", "")] = name
            elif how == "any case":
                for variant in _variants(spelling):
                    root.reach(variant).any_case = name
            else:
                for variant in (*_variants(spelling), spelling + "es"):
                    node = root.reach(variant)
                    node.any_case, node.exact = name, {}
        return root.following

    def spelling(self, tokens: Tokens, at: int, any_case: bool = False) -> tuple[str, int] | None:
        """The unit of the longest spelling that starts at a token, and the position after it."""
        lower = tokens.lower
        node = self._branch(lower[at][:1]).get(lower[at])
        found = None
        written = ""
        while node:
            written += tokens.raw[at]
            at += 1
            name = node.exact.get(written) or node.any_case
            if not name and any_case and node.exact and written.lower() not in _ONLY_AS_WRITTEN:
                name = next((unit for unit in node.exact.values() if not unit.isupper()), None)
            if name:
                found = name, at
            if not node.following:
                break
            if lower[at] in ("-", ".") and not (lower[at] == "." and len(lower[at - 1]) > 3):
                at += 1 + (lower[at] == "." and lower[at + 1] == "-")  # lb.-ft.
            if lower[at] == "in" and tokens.gaps[at]:
                break  # "8 oz in total" is no torque
            node = node.following.get(lower[at])
        return found

    def unit(self, tokens: Tokens, at: int, any_case: bool = False) -> tuple[str, int] | None:
        """Like `spelling`, but also reads squares, cubes and split words: "sq. ft", "m²", "kilo-watts"."""
        lower, gaps = tokens.lower, tokens.gaps
        if power := _POWER_BEFORE.get(lower[at]):
            side = self.spelling(tokens, at + 1 + (lower[at + 1] in (".", "-")), True)
            if side and side[0] in LENGTHS:
                return f"{side[0]} ** {power}", side[1]
        if lower[at] in SI_PREFIXES:
            stem = at + 1 + (lower[at + 1] == "-")
            whole = self._branch(lower[at][0]).get(lower[at] + lower[stem])
            if whole and whole.any_case and len(lower[stem]) > 2:
                return whole.any_case, stem + 1
        found = self.spelling(tokens, at, any_case)
        if found and found[0] in LENGTHS and lower[at].isalpha():
            name, after = found
            mark = after + (lower[after] == "^")
            is_height = name == "foot" and lower[mark].isdecimal() and lower[mark + 1] in ("in", '"')  # 5ft2 in
            if not gaps[mark] and (power := _POWER_AFTER.get(lower[mark])) and not is_height:
                return f"{name} ** {power}", mark + 1
            if lower[after] in ("squared", "sq") and lower[after + 1] not in ("ft", "m", "."):
                return f"{name} ** 2", after + 1
        return found


def _keys(spelling: str) -> list[str]:
    """A spelling's tokens in lower case, without stops and hyphens."""
    is_plain = spelling.replace(" ", "").isalpha() and (spelling.islower() or len(spelling) < 4)
    return spelling.lower().split() if is_plain else [key for key in Tokens(spelling).lower if key not in ".-"]


def _variants(spelling: str) -> Iterator[str]:
    """A spelling with its plural and its British form."""
    forms = [spelling.replace("(s)", ending) for ending in ("", "s")] if "(s)" in spelling else [spelling]
    last = spelling.rpartition(" ")[2]
    if len(last) > 1 and last.isalpha() and not last.endswith("s"):
        forms += [form + "s" for form in forms]
    for form in forms:
        yield form
        if "ter" in form:
            yield form.replace("meter", "metre").replace("liter", "litre")


@lru_cache(maxsize=32)
def lexicon_for(settings: Conventions) -> Lexicon:
    """The lexicon under these settings, built once."""
    return Lexicon(settings)
