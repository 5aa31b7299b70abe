"""Tells whose each quantity is. Where that is in doubt, it is nobody's."""

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.facts.names import is_measure, name_cues, names_in
from numseek.indexer.reading.facts.owners import HOLDINGS, STAND_INS, Owner, is_title, is_verb, owners_among, title_of
from numseek.indexer.reading.facts.statements import Statement, restates, word_before
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Headers, Mention
from numseek.indexer.settings import Settings

_FURTHEST = 3  # statements between a pronoun and its name
_LASTING = ("subject", "possessor")
_CONTRASTING = frozenset(("while", "whereas", "but", "than", "compared", "versus"))
_PRONOUNS, _FIRST_PERSON, _OTHERS = map(name_cues, ("pronouns", "first person", "others"))


class Entities:
    """Sets the entities of a text's statements, which must come in order."""

    def __init__(self, reading: Reading, mentions: list[Mention]) -> None:
        self._reading = reading
        self._taken: set[int] = set()
        for mention in mentions:
            self._taken.update(range(mention.first, mention.after))
        self._known: set[str] = set()
        self._subjects: set[str] = set()
        self._first: str | None = None
        self._latest: str | None = None
        self._is_fresh = False
        self._age = 0
        self._heading: tuple[str, ...] = ()

    def read(self, statement: Statement) -> None:
        reading, values = self._reading, statement.values
        for phrase in statement.phrases:
            self._taken.update(range(phrase.first, phrase.after))
        self._is_fresh &= not statement.opens_paragraph
        self._age += 1
        if values and values[0].heading != self._heading:
            self._heading = values[0].heading
            if name := next(filter(None, (title_of(text, reading.settings) for text in self._heading[::-1])), None):
                self._note(name)
        names = names_in(reading, statement.first, statement.after, self._taken)
        owners = owners_among(reading, statement, names, self._known) if names else []
        for at, value in enumerate(values):
            if value.headers:
                value.entity = _of_cell(value.headers, reading.settings) or self._of_text()
            elif at and restates(reading, value, values[at - 1]):
                value.entity = values[at - 1].entity
            elif owners and (owner := self._owner_of(statement, value, owners)):
                value.entity = _paired(statement, value, owner)
            else:
                value.entity = self._carried(statement, value)
            if value.entity:
                value.later_rules += ("owner",)
        if owners and (subject := next((owner for owner in owners if owner.role in _LASTING), None)):
            self._note(subject.names[0] if len(subject.names) == 1 else None)
        elif not statement.first and names and is_title(reading, statement, names[0]):
            self._note(names[0].text)

    def _note(self, name: str | None) -> None:
        # "Acme" after "Acme Corp" is the same subject.
        self._subjects.add(name.partition(" ")[0] if name else "")
        self._first = self._first or name
        self._latest, self._is_fresh, self._age = name, True, 0

    def _of_text(self) -> str | None:
        is_headed = bool(self._heading) and title_of(self._heading[-1], self._reading.settings) == self._latest
        return self._latest if self._is_fresh or is_headed or len(self._subjects) == 1 else None

    def _owner_of(self, statement: Statement, value: Mention, owners: list[Owner]) -> Owner | None:
        lower = self._reading.lower
        for owner in owners:
            if owner.role == "tag" and value in _tagged(self._reading, statement, owner):
                return owner
            if owner.role == "label" and 0 <= value.first - owner.after < 2:
                return owner
        before = [owner for owner in owners if owner.role in _LASTING and owner.first < value.first]
        if not before and lower[statement.first] in ("with", "at") and value.first - statement.first < 4:
            # "With 1,200 rooms, the Grand Palais is"
            leads = (
                owner for owner in owners if owner.role == "subject" and "," in lower[owner.first - 2 : owner.first]
            )
            return next(leads, None)
        if len(before) > 1:
            between = lower[before[-1].after + 1 : value.first]
            resumes = any(word == "," and is_verb(between[at + 1]) for at, word in enumerate(between[:-1]))
            if lower[before[-1].after + 1] == "which" and "," in between and not resumes:
                return before[-2]  # "Acme bought Bolt, which has 900 staff, for $2bn"
            if resumes and "," in lower[before[0].after : before[-1].first] and lower[before[-1].after] != ",":
                return before[0]  # "Acme, whose rival Bolt has 900 staff, employs 300"
        if before and not _OTHERS.isdisjoint(_own_clause(lower, before[-1].after, value)):
            return Owner([], 0, 0, "subject")
        return before[-1] if before else None

    def _carried(self, statement: Statement, value: Mention) -> str | None:
        """The owner of a value whose sentence names none, if it speaks of the last subject or of a bare measure."""
        if not self._first or not _OTHERS.isdisjoint(words := self._reading.lower[statement.first : value.first]):
            return None
        if not _FIRST_PERSON.isdisjoint(words) or "Company" in self._reading.raw[statement.first : value.first]:
            return self._first if len(self._subjects) == 1 else None
        stands_in = any(word in STAND_INS and words[at - 1] in ("the", "this") for at, word in enumerate(words) if at)
        if stands_in or not _PRONOUNS.isdisjoint(words):
            return self._latest if self._age <= _FURTHEST else self._of_text()
        return self._of_text() if words[-1:] == [":"] or any(map(is_measure, words)) else None


def _own_clause(lower: list[str], floor: int, value: Mention) -> list[str]:
    """The words between a value and the last word before it that begins a clause of contrast or comparison."""
    for at in range(value.first - 1, floor - 1, -1):
        if lower[at] in _CONTRASTING:
            return lower[at : value.after + 3]
    return []


def _tagged(reading: Reading, statement: Statement, tag: Owner) -> list[Mention]:
    """The values that "for Acme" or "for Acme and Bolt" follows."""
    values = [value for value in statement.values if value.after <= tag.first]
    while len(values) > 1 and restates(reading, values[-1], values[-2]):
        values.pop()
    count = 1
    while count < min(len(tag.names), len(values)):
        if reading.lower[word_before(reading, values[-count].first, 0)] not in (",", "and"):
            break
        count += 1
    return values[-count:]


def _paired(statement: Statement, value: Mention, owner: Owner) -> str | None:
    """A value's own name in a list, as in "Acme and Bolt earned $5m and $1m"."""
    if len(owner.names) < 2:
        return owner.names[0] if owner.names else None
    alike = [other for other in statement.values if other.kind == value.kind]
    if owner.role == "tag":
        alike = [other for other in alike if other.first < owner.first][-len(owner.names) :]
    else:
        alike = [other for other in alike if other.first > owner.first and other.first not in statement.baselines]
    if value not in alike or len(alike) % len(owner.names):
        return None
    return owner.names[alike.index(value) % len(owner.names)]


def _of_cell(headers: Headers, settings: Settings) -> str | None:
    """A cell's row or column, if that is a name and the other is a measure."""
    for name, measure in ((headers.row, headers.column), (headers.column, headers.row)):
        if _names_measure(measure) and not _names_measure(name) and (found := title_of(name, settings)):
            return found
    return None


@word_cache(4096)
def _names_measure(header: str) -> bool:
    words = (word.strip("():,") for word in header.lower().split())
    return any(is_measure(word) or word in HOLDINGS for word in words)
