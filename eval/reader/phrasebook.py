"""Makes short texts and queries from data/phrasebook.txt, so that each way to ask meets each way to say."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from faker import Faker

from numseek.eval.reader.lessons import Example
from numseek.eval.reader.sources import DATA, unmarked
from numseek.eval.reader.wording import choices, worded

_VALUES = {
    "BIG": "${2-990} million; ${1.0-90.0} billion; ${2.0-99.0}m; ${1.0-40.0}bn; €{2-990} million; £{2-990}m",
    "MONEY": "${15-400}; ${15.00-300.00}; ${200-1900}; £{15-900}; {15-400} dollars; {15-400} bucks",
    "PCT": "{2-70}%; {1.0-60.0}%; {2-70} percent; {1.0-40.0} per cent",
    "YEAR": "{year}",
}
_RANGE = re.compile(r"\{([\d.]+)-([\d.]+)\}")
_JOINS = ". ", ". ", ", and ", " and ", ", while ", ", but ", "; ", ", though ", " as ", ". Meanwhile, ", ". Also, "
_NAMED = choices("""{} was #; {} came to #; its {} is #; @ has {} of #; @ reported {} of #; the {} stands at #;
    {} reached #; @ has # in {}; {}: #""")
_RISES, _FALLS = (
    choices("rose; grew; climbed; jumped; increased; surged"),
    choices("fell; dropped; slid; shrank; declined"),
)
_GROWTH = choices("{} growth; increase in {}; {} up ~; {} rose ~; {} increase; whose {} grew by ~; rise in {}")
_DECLINE = choices("{} decline; drop in {}; {} down ~; {} fell ~; {} decrease; whose {} dropped by ~; fall in {}")
_EARLIER = choices("""up from # a year earlier; down from #; compared with # last year; versus # in the prior period;
    against # previously; after # the year before""")
_EXPECTED = choices("""beating estimates of #; short of the # that analysts expected; against a forecast of #;
    while the consensus was #; where economists had predicted #""")


class _Measure(NamedTuple):
    values: list[str]
    asks: list[str]
    says: list[str]

    @property
    def names(self) -> list[str]:
        return [ask for ask in self.asks if not re.search("[#~?]", ask)]

    @property
    def kind(self) -> str:
        """Enough of its first value to tell which measures are rivals."""
        value = self.values[0]
        return "$" if "$" in value else "%" if "%" in value else _RANGE.sub("", value).strip()[:2]


class _Scene(NamedTuple):
    subjects: list[str]
    things: list[str]
    is_timed: bool
    measures: list[_Measure]


def phrasebook_examples(count: int, random: Random) -> Iterator[Example]:
    """Each measure is asked for about as often as any other."""
    faker = Faker()
    faker.seed_instance(random.random())
    pairs = [(scene, measure) for scene in _scenes() for measure in scene.measures]
    for _ in range(count):
        yield _Story(*random.choice(pairs), random, faker).example()


def _scenes() -> Iterator[_Scene]:
    for block in (DATA / "phrasebook.txt").read_text("utf-8").split("\n\n= ")[1:]:
        (subjects, things, *timed), *rows = (list(map(choices, line.split("|"))) for line in block.strip().splitlines())
        measures = [
            _Measure([value for name in values for value in choices(_VALUES.get(name, name))], asks, says)
            for values, asks, says in rows
        ]
        yield _Scene(subjects, things, bool(timed), measures)


def _is_name(subject: str) -> bool:
    return not subject.islower()


class _Story:
    """One text and one query. Until the text is whole, the number that decides is in [brackets]."""

    def __init__(self, scene: _Scene, measure: _Measure, random: Random, faker: Faker) -> None:
        self.scene, self.measure, self.random, self.faker = scene, measure, random, faker
        self.subject = self._subject()
        self.ask, self.value = random.choice(measure.asks), self._value(measure)
        self.whose, self.when = self.subject if random.random() < 0.15 and _is_name(self.subject) else "", ""
        self.exact: bool | None = None

    def example(self) -> Example:
        random, others = self.random, [other for other in self.scene.measures if other is not self.measure]
        rivals = [other for other in others if other.kind == self.measure.kind] or others
        told = [*random.sample(rivals, min(len(rivals), random.choice((1, 1, 2)))), random.choice(others)]
        plots = [self._plain] * 5 + [self._absent] * 2 + [self._two_subjects]
        if self.scene.is_timed and self.measure.names:
            plots += [self._two_years, self._compared, self._changed, self._changed]
        clauses = random.choice(plots)()
        for at, other in enumerate(told[: 1 if len(clauses) > 1 else random.choice((1, 2, 3))]):
            if other in told[:at]:
                continue
            clauses.insert(random.choice((0, len(clauses))), self._clause(other, self._value(other)))
        text, answers = unmarked(self._joined(clauses))

        if self.ask in self.measure.names and random.random() < 0.15:
            self.ask = random.choice(("What is the {} of @?", "What was @'s {}?", "What is the {}?")).format(self.ask)
        if self.ask.endswith("?"):
            ask = self.ask if "@" in self.ask or not self.whose else f"For @, {self.ask}"
            query = ask.replace("@", self.whose or self.subject).replace("?", f"{self.when}?")
        else:
            bare = self.ask in self.measure.names and random.random() < 0.3
            thing = self.whose.removeprefix("the ") or ("" if bare else random.choice(self.scene.things))
            query = worded(self.ask, self.value, random, thing=thing, exact=self.exact) + self.when
        return Example("phrasebook", text, query, tuple(answers))

    def _plain(self) -> list[str]:
        return [self._clause(self.measure, f"[{self.value}]")]

    def _absent(self) -> list[str]:
        return []

    def _two_subjects(self) -> list[str]:
        other, stranger = self._subject(), self._subject()
        if len({self.subject, other, stranger}) < 3 or not all(map(_is_name, (self.subject, other))):
            return self._plain()
        is_absent = self.random.random() < 0.25 and _is_name(stranger)
        self.whose = stranger if is_absent else self.subject
        values = {self.subject: self.value if is_absent else f"[{self.value}]", other: self._value(self.measure)}
        clauses = [(name, self._clause(self.measure, value)) for name, value in values.items()]
        named = [clause.replace("@", name) if "@" in clause else f"at {name}, {clause}" for name, clause in clauses]
        return self.random.sample(named, 2)

    def _two_years(self) -> list[str]:
        year, other, absent = self.random.sample(range(2012, 2026), 3)
        is_absent = self.random.random() < 0.25
        self.when = f" in {absent if is_absent else year}"
        stated = [(self.value if is_absent else f"[{self.value}]", year), (self._value(self.measure), other)]
        (first, one), (second, two) = self.random.sample(stated, 2)
        forms = f"{{}} in {one} and {second} in {two}", f"in {one} {{}}, against {second} in {two}"
        return [self.random.choice(forms).format(self._clause(self.measure, first))]

    def _compared(self) -> list[str]:
        tails, other, self.exact = self.random.choice((_EARLIER, _EXPECTED)), self._value(self.measure), False
        own = f"[{self.value}]"
        if self.random.random() < 0.25:
            words = (
                ("previous", "prior-year", "last year's")
                if tails is _EARLIER
                else ("expected", "forecast", "estimated")
            )
            self.ask, own, other = f"{self.random.choice(words)} {self.random.choice(self.measure.names)}", other, own
        return [f"{self._clause(self.measure, own)}, {self.random.choice(tails).replace('#', other)}"]

    def _changed(self) -> list[str]:
        random, names = self.random, self.measure.names
        if self.measure.kind == "%":
            return self._plain()
        verbs, asks = random.choice(((_RISES, _GROWTH), (_FALLS, _DECLINE)))
        change = self._value(self.measure if random.random() < 0.4 else _Measure(choices(_VALUES["PCT"]), [], []))
        level = f"[{self.value}]"
        if random.random() < 0.55:
            self.ask, level, self.value = random.choice(asks).format(random.choice(names)), self.value, change
            change = f"[{change}]"
        clause = random.choice(("{} {} {} to {}", "{} {} by {} to {}", "{0} {1} to {3}, a change of {2}"))
        clauses = [clause.format(random.choice(names), random.choice(verbs), change, level)]
        other = random.choice([one for one in self.scene.measures if one.names and one.kind != "%"])
        if other is not self.measure:
            percent = self._value(_Measure(choices(_VALUES["PCT"]), [], []))
            clauses.append(f"{random.choice(other.names)} {random.choice(_RISES + _FALLS)} {percent}")
        return random.sample(clauses, len(clauses))

    def _clause(self, measure: _Measure, value: str) -> str:
        if measure.names and self.random.random() < 0.3:
            return self.random.choice(_NAMED).format(self.random.choice(measure.names)).replace("#", value)
        return self.random.choice(measure.says).replace("#", value)

    def _joined(self, clauses: list[str]) -> str:
        text = clauses[0]
        for clause in clauses[1:]:
            join = self.random.choice(_JOINS)
            text += join + (clause.replace("@ ", "", 1) if "and" in join and text[0] == clause[0] == "@" else clause)
        text = text.replace("@", self.subject, 1) if "@" in text else f"{self.subject}: {text}"
        text = text.replace("@", self.random.choice(("it", "it", self.subject)))
        return re.sub(r"(?:^|(?<=\. ))[a-z]", lambda letter: letter[0].upper(), text) + "."

    def _subject(self) -> str:
        faker = self.faker
        parts = {
            "name": faker.last_name(),
            "first": faker.first_name(),
            "city": faker.city(),
            "country": faker.country(),
        }
        return self.random.choice(self.scene.subjects).format(number=faker.bothify("?#").upper(), **parts)

    def _value(self, measure: _Measure) -> str:
        def number(found: re.Match[str]) -> str:
            low, high = float(found[1]), float(found[2])
            return f"{low * (high / low) ** self.random.random():,.{len(found[1].partition('.')[2])}f}"

        return _RANGE.sub(number, self.random.choice(measure.values)).format(year=self.random.randint(1850, 2023))
