"""Completes the last word of a query from the index's dictionary. Nothing is encoded."""

import heapq
import re
from collections import Counter
from functools import partial
from itertools import compress, pairwise

from numseek.engine.backends.filters import NOTHING, Filter, all_of
from numseek.engine.backends.protocol import NO_TEXT, Array
from numseek.engine.conditions.planner import fit
from numseek.engine.matching.hints import settled
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.topic import topic_of
from numseek.engine.matching.words import forms_of, words_of
from numseek.engine.memo import Memo
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Plan
from numseek.engine.query.vocabulary import FUNCTION_WORDS
from numseek.engine.search.buckets import Buckets
from numseek.engine.search.request import Request
from numseek.engine.search.run import Source
from numseek.indexer import dictionary
from numseek.indexer.errors import NumseekError
from numseek.indexer.terms import WORD, folded, stem, terms

MAX_SUGGESTIONS, MAX_TYPED = 100, 200

_LAST_WORD = re.compile(r"[^\W_]*$")
_TRIES = 3  # for each suggestion that is wanted
_WITNESSES = 20
_REMEMBERED = 4096


def checked_typed(typed: object, k: int) -> str:
    """What a caller typed, with single spaces."""
    if not isinstance(typed, str):
        raise NumseekError(f"suggest takes a string, not {type(typed).__name__}")
    if k > MAX_SUGGESTIONS:
        raise NumseekError(f"k must be at most {MAX_SUGGESTIONS}")
    return re.sub(r"\s+", " ", typed.lstrip()) if len(typed) <= MAX_TYPED else ""


def suggestions(source: Source, typed: str, request: Request) -> list[str]:
    """The completions that have matches, the commonest first."""
    scope = Scope(source.snapshot, request.where, source.findings)
    known: Memo[tuple[str, int], list[str]] = scope.remembered("suggestions", partial(Memo, _REMEMBERED))
    return list(known.get((typed, request.k), partial(_suggestions, source, scope, typed, request)))


def _suggestions(source: Source, scope: Scope, typed: str, request: Request) -> list[str]:
    untried = _completions(source, scope, typed, _TRIES * request.k)
    if not (found := _with_matches(source, scope, untried, request)) and untried:
        # No listing is a "paper", but some are "paper towels".
        found = _with_matches(source, scope, _continuations(scope, untried[0]), request)
    return found


def _with_matches(source: Source, scope: Scope, untried: list[str], request: Request) -> list[str]:
    found: list[str] = []
    while untried and (lacking := request.k - len(found)):
        batch, untried = untried[:lacking], untried[lacking:]
        # On a cluster, one request then serves them all.
        scope.tallies([entry for text in batch for entry in forms_of(text.rpartition(" ")[2]).tallied])
        counts = scope.searcher.counts([_sure_matches(source, scope, text, request) for text in batch])
        found += compress(batch, counts)
    return found


def _completions(source: Source, scope: Scope, typed: str, limit: int) -> list[str]:
    """The words that most often go with the earlier ones: in titles and short fields, or else anywhere."""
    last = _LAST_WORD.search(typed)
    before, begun = (typed[: last.start()], folded(last[0])) if last else ("", "")
    if not begun or (begun[0].isdecimal() and _plan(source, scope, typed).conditions):
        return [typed.strip()] * any(map(str.isalnum, typed))  # "under $5" is not the start of "under $512gb"
    earlier = words_of(_plan(source, scope, before).topic) if before.strip() else []
    earlier = [word for word in earlier if not word.text.isdecimal()]  # a year may be a column
    said = set(terms(before))
    for place in dictionary.LABELLED, dictionary.HAS:
        among = all_of(*(word.forms.having(place) for word in earlier))
        counts = scope.starting(dictionary.WRITTEN + begun, among)
        words: dict[str, str] = {}
        for word in _commonest(counts, 2 * limit):
            if stem(word) not in said and _may_follow(before, word):
                words.setdefault(place + stem(word), word)
        placed = scope.tallies_among(among, list(words))
        uses = {word: min(placed[entry], counts[word]) for entry, word in words.items() if placed[entry]}
        if uses:
            return [typed + word[len(begun) :] for word in sorted(uses, key=lambda word: -uses[word])[:limit]]
    return []


def _commonest(counts: dict[str, int], limit: int) -> list[str]:
    """People ask for things in the plural."""
    return heapq.nsmallest(limit, counts, key=lambda word: (-counts[word] * (1 + word.endswith("s")), word))


def _continuations(scope: Scope, text: str) -> list[str]:
    """A text with each word that follows its last in the titles of a few documents."""
    words, searcher = WORD.findall(folded(text)), scope.searcher
    titled = all_of(scope.where, forms_of(words[-1]).having(dictionary.LABELLED))
    records = searcher.records(searcher.best(titled, NO_TEXT, _WITNESSES))
    titles = (WORD.findall(folded(record[1].partition("\n")[0][:MAX_TYPED])) for record in records)
    following = Counter(after for title in titles for word, after in pairwise(title) if word == words[-1])
    return [f"{text} {word}" for word in _commonest(following, _WITNESSES) if _may_follow(text, word)]


def _may_follow(before: str, word: str) -> bool:
    """A small word asks for nothing. Nor does a unit's symbol, such as "oz", unless it follows a number."""
    is_symbol = word.isalpha() and len(word) <= (2 if before else 1) and not forms_of(word).is_thing
    return word not in FUNCTION_WORDS and (not is_symbol or before.rstrip()[-1:].isdecimal())


def _plan(source: Source, scope: Scope, text: str) -> Plan:
    return settled(parse(text, source.catalog.settings), scope, source.catalog)


def _sure_matches(source: Source, scope: Scope, text: str, request: Request) -> Filter:
    """The matches that need no vectors. A search finds these, and maybe more."""
    plan = _plan(source, scope, text)
    topic = topic_of(plan, scope, None, NO_TEXT, source.catalog.settings, NOTHING, passages=False)

    def topic_facts() -> Array:
        handles = scope.searcher.best(all_of(request.where, topic.filter), NO_TEXT, _WITNESSES)
        return scope.searcher.candidates(handles, NO_TEXT).facts

    return Buckets(fit(plan, source.catalog, topic_facts), topic, request).counted
