"""How the facts of reports stand to what a query seeks: by their lines, their kinds, their periods and their marks."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.context import Cue, Sign
from numseek.engine.conditions.linking.labels import Array, Features
from numseek.engine.conditions.linking.lines import Lines
from numseek.engine.conditions.linking.sought import (
    LACKS_LIGHT,
    LACKS_MEASURE,
    LACKS_NAME,
    LACKS_WORD,
    Sought,
    Word,
    words_sought,
)
from numseek.engine.conditions.linking.terms import RESTATES, term_of
from numseek.engine.query.question import Question
from numseek.engine.query.synonyms import thesaurus
from numseek.indexer.label import Label
from numseek.indexer.profile import reports as marks
from numseek.indexer.reading.facts.context import OF_REPORT, Place, stem_of, stems_of
from numseek.indexer.reading.facts.tags import status_tag
from numseek.indexer.reading.lexicon import plain_kind
from numseek.indexer.reading.line_items import pole_of, terms_in
from numseek.indexer.reading.quantity import DATE_KINDS, Status
from numseek.indexer.settings import Settings

OTHER_PERIOD = "is not of the period asked for"

_PLACES = {
    "close to it": (Place.JUST_BEFORE, Place.JUST_AFTER, Place.BEFORE, Place.AFTER, Place.ENTITY),
    "in its sentence": (Place.OPENING, Place.NEARBY, Place.SENTENCE),
    "in its headers": (Place.HEADER,),
    "in its caption or heading": (Place.CAPTION,),
    "in its report's title": (Place.TITLE,),
}
_MARKS = {
    marks.UNDATED: "states no time",
    marks.DATED_BY_TEXT: "has only the time last spoken of",
    marks.REPEATED: "is repeated",
    marks.MUCH_REPEATED: "is repeated more than once",
    marks.LARGEST: "is the largest of its measure",
    marks.LESSER: "is not the largest of its measure",
    marks.IN_STATEMENT: "is in a main statement",
    marks.ROUGH: "is a round figure",
}
_FUTURE = re.compile(r"\b(?:will|(?:expect|plan|intend)s? to)\b")
_TAG = (Place.TAG + OF_REPORT,)
_SHARE_WORDS = frozenset(stems_of("margin rate percent percentage ratio yield growth return")) | {"%"}
_KINDS = {"earned": "money", "spent": "money", "held": "money", "shares": "percent", "counts": "count"}


class Reported(NamedTuple):
    """The labels of reports, numbered as in `members`. Each has the row of the features that `rows` gives it.

    Attributes:
        by_kind: Further features, with an entry for each label.
        is_touched: Whether each shares a word with the query.
        is_open: Whether the query names no line of the accounts, so that several facts may be meant.
    """

    members: Array
    rows: Array
    features: Features
    by_kind: Features
    is_touched: Array
    cues: list[Cue]
    is_open: bool


class Reports:
    """The labels of one snapshot that have lines."""

    def __init__(self, labels: Sequence[Label], settings: Settings) -> None:
        self._labels, self._settings = labels, settings

    @cached_property
    def lines(self) -> Lines:
        return Lines(self._labels)

    @cached_property
    def _kinds(self) -> tuple[list[str], Array]:
        kinds: dict[str, int] = {}
        own = [kinds.setdefault(plain_kind(self._labels[at].kind), len(kinds)) for at in self.lines.members.tolist()]
        return list(kinds), np.array(own, np.intp)

    def describe(self, ask: Ask, sought: Sought) -> Reported:
        """Of the user's synonyms, the wording that most lines have all of is taken."""
        wordings = [words_sought(phrase) for phrase in thesaurus(self._settings).wordings(sought.phrase)]
        words = min(wordings, key=lambda words: sum(not self.lines.has(word) for word in words))
        if ask.question and ask.question.unit:
            words = tuple(word for word in words if word.written not in ask.question.measure.split()[:2]) or words
        asking = {term.stems[0] for term in terms_in(sought.phrase)} - {word.stem for word in words}
        rows, features, apart, had = self.lines.match(words, sought.initial, asking)
        by_kind = apart | self._restating(words, had.take(rows)) | self._answering(words, ask.question)
        cues = [*_word_cues(words), *_period_cues(sought, words, exact=ask.exact), *_mark_cues(ask, sought, words)]
        return Reported(
            self.lines.members,
            rows,
            features,
            by_kind,
            rows < len(features["is prose"]) - 1,
            cues,
            not any(word.term.is_measure for word in words),
        )

    def signs(self, reported: Reported, sought: Sought) -> tuple[Array, Array]:
        """The labels whose figures are to be negated, and those whose sign is to be dropped first.

        Accounts put spending in brackets or not as they please, and a loss is an income below 0.
        """
        rows, (asked, _) = reported.is_touched.nonzero()[0], pole_of(sought.phrase.lower())
        distinct, places = np.unique(self.lines.phrases_of[rows], axis=0, return_inverse=True)
        poles, is_signed = np.array(self.lines.poles(distinct), np.int8).reshape(-1, 2)[places.ravel()].T
        is_magnitude = (poles < 0) & (is_signed == 0) | (poles == 0) & (asked < 0)
        members = reported.members[rows]
        return members[poles * asked < 0], members[is_magnitude]

    def _of_kinds(self, kinds: Container[str]) -> Array:
        names, own = self._kinds
        found: Array = np.array([name in kinds for name in names], np.bool_).take(own)
        return found

    def _restating(self, words: Sequence[Word], had: Array) -> Features:
        """A mass with no label is a weight. Its kind makes up for no other word."""
        found: Features = {}
        for at, word in enumerate(words):
            terms = ((kind, term_of(word.written.lower(), kind)) for kind in self._kinds[0])
            if kinds := {kind for kind, term in terms if term and term.traits & RESTATES}:
                found["its kind is the word that it lacks"] = self._of_kinds(kinds) & (had >> at & 1 == 0)
        return found

    def _answering(self, words: Sequence[Word], question: Question | None) -> Features:
        """Which kinds may answer. A condition has its unit to say so."""
        if not question:
            return {
                "states no unit": self._of_kinds({"count"})
                & any(word.item and _KINDS.get(word.item.sort) == "money" for word in words[-1:])
            }
        heads = [word for word in words if word.lack != LACKS_LIGHT][-1:]
        kinds = {_KINDS[word.item.sort] for word in heads if word.item and word.term.is_measure}
        may_be_share = any(word.stem in _SHARE_WORDS for word in words)
        if question.form == "what share" or any(word.item and word.item.name == "percent" for word in words):
            kinds, may_be_share = {"percent"}, True
        elif question.unit or (question.form == "how" and len(question.kinds) < 3):
            kinds = set(question.kinds)
        elif question.form == "how many":
            kinds = {"count"}
        is_share = self._of_kinds({"percent"})
        is_other = ~self._of_kinds(kinds) & ~(is_share & may_be_share) & bool(kinds)
        return {
            "is not of the kind asked for": is_other | self._of_kinds(DATE_KINDS),
            "is of no kind that the words suggest": ~self._of_kinds(question.kinds)
            & (bool(question.kinds) and not kinds),
            "is a share, which the query doesn't suggest": is_share & (not may_be_share),
            "is no share, where the query suggests one": ~is_share & may_be_share,
            "is a count, where an amount is asked for": self._of_kinds({"count"}) & (question.form == "how much"),
        }


def _cue(feature: str, word: str, amount: float = 1.0) -> Cue:
    return Cue(word, (Sign(feature, _TAG, amount),))


def _word_cues(words: Sequence[Word]) -> Iterator[Cue]:
    """A word in the context makes up for its lack in the line, less what its place costs."""
    for word in words:
        what = {LACKS_MEASURE: "the measure", LACKS_NAME: "a name"}.get(word.lack, "a word")
        signs = []
        for where, own in _PLACES.items():
            is_reworded = where == "in its sentence" and not word.item
            places = tuple(place + OF_REPORT for place in (*own, *[Place.REWORDING] * is_reworded))
            signs.append(Sign(word.lack, places, -word.share))
            if word.lack in (LACKS_MEASURE, LACKS_NAME, LACKS_WORD):
                signs.append(Sign(f"has {what} only {where}", places, word.share))
        yield Cue(stem_of(word.stem) if word.stem == word.written.lower() else word.stem, tuple(signs))


def _period_cues(sought: Sought, words: Sequence[Word], *, exact: bool) -> Iterator[Cue]:
    """An exact value may be any period's, and is itself evidence that its fact is the one meant."""
    if sought.period:
        yield from (_cue(OTHER_PERIOD, ""), _cue(OTHER_PERIOD, marks.when_tag(sought.period), -1))
        yield _cue(OTHER_PERIOD, marks.within_tag(sought.period), -1)
        yield _cue("is of a day inside the period", marks.within_tag(sought.period))
    elif not exact:
        yield from (
            _cue("is not of the report's own period", ""),
            _cue("is not of the report's own period", marks.LATEST, -1),
        )
        yield _cue("is of the report's own quarter", marks.when_tag("Q"))
    if exact:
        yield _cue("an exact value is asked for", "")
        return
    sorts = {word.item.sort for word in words if word.item and all(other.lack != LACKS_WORD for other in words)}
    if (
        "held" in sorts
        and sorts.isdisjoint(("earned", "spent"))
        and not any(word.item and word.item.name == "change" for word in words)
    ):
        yield _cue("is over a period, where a balance is asked for", marks.FLOW)
    elif sought.is_end:
        yield _cue("is over a period, where its end is asked for", marks.FLOW)
    elif not sorts.isdisjoint(("earned", "spent")):
        yield _cue("is of a day, where a flow is asked for", marks.INSTANT)


def _mark_cues(ask: Ask, sought: Sought, words: Sequence[Word]) -> Iterator[Cue]:
    yield _cue("any fact", "")
    is_line = any(word.term.is_measure for word in words)
    for mark, feature in _MARKS.items() if not ask.exact else ():
        yield _cue(
            feature if is_line or mark not in (marks.UNDATED,) else f"{feature}, and is no line of the accounts", mark
        )
    if not ask.exact and not any(word.stem in ("gross", "cost") for word in words):
        yield _cue("is gross, where the report has it net", marks.GROSS)
    if not ask.exact and not marks.OF_ANOTHER.search(sought.phrase):
        yield _cue("is in the accounts of another, or of a part", marks.ANOTHERS)
    statuses = ask.statuses | ({"forecast"} if _FUTURE.search(sought.phrase) else set())
    if statuses and not _FUTURE.search(sought.phrase):
        yield _cue("a status is asked for", "")
    for status in get_args(Status):
        if status in statuses:
            yield _cue("has the status asked for", status_tag(status))
        elif status != "former" or not sought.period:
            yield _cue(f"a {status} value, not asked for", status_tag(status))
