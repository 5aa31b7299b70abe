"""Settles, with the index at hand, the readings that a query's words alone leave open."""

import re
from dataclasses import replace

from numseek.engine.backends.filters import EVERYTHING, HasTerm, all_of
from numseek.engine.backends.protocol import Array
from numseek.engine.query.leaning import cheap_word
from numseek.engine.query.model_years import leading_year, model_year, with_year
from numseek.engine.query.parser import parse_with_rules
from numseek.engine.query.phrases import pattern_of, taken_as, without
from numseek.engine.query.plan import Condition, Plan, noting
from numseek.engine.query.synonyms import thesaurus
from numseek.engine.query.vocabulary import singular
from numseek.engine.ranking.denial import Unwanted
from numseek.engine.ranking.lookup import Lookup, holding, searched_text
from numseek.indexer.analysis import IN_FIELD, Record
from numseek.indexer.limits import MAX_CONDITIONS
from numseek.indexer.settings import Settings
from numseek.indexer.terms import WORD, terms

_DOCUMENTS_READ = 30
_CHARACTERS_READ = 20_000
_MOST_PRICES = 4  # a text with more amounts than this is about money, and not a thing for sale
_TITLE_REACH = 12  # characters: a year this near the start of a text opens its title


def with_negations_settled(plan: Plan, lookup: Lookup, settings: Settings) -> Plan:
    """Finds where each excluded phrase ends, and whether the words that deny it belong to the topic."""
    if not plan.excluded:
        return plan
    topic, excluded = plan.topic, []
    for phrase in plan.excluded:
        if _is_in_a_title(phrase, plan.query, lookup):
            whole = parse_with_rules(plan.query, settings, negations=False).plan
            return replace(plan, topic=whole.topic, excluded=())
        words = phrase.split()
        kept = re.search(rf"(?<!\w)(?:non?|not)[- ]{re.escape(phrase)}(?!\w)", topic, re.IGNORECASE)
        if kept and _is_said(kept[0], lookup, literally=True):
            excluded += [phrase] * (len(words) == 1)  # more words than one are a name: "not another teen movie"
            continue
        topic = without(topic, kept.span()) if kept else topic
        # In "no pets downtown", only the index can tell that "downtown" is wanted.
        length = next((n for n in range(len(words), 1, -1) if _is_said(" ".join(words[:n]), lookup)), 1)
        if topic and not _ends_a_phrase(words[length - 1]):
            length = len(words)
        excluded.append(" ".join(words[:length]))
        topic = " ".join([topic, *words[length:]]).strip() if words[length:] else topic
    return replace(plan, topic=topic, excluded=tuple(excluded))


def _ends_a_phrase(word: str) -> bool:
    """As "pets" and "smoking" do. The "brown" of "without brown sugar" needs the word after it."""
    return word.lower().endswith("ing") or singular(word.lower()) != word.lower()


def _is_said(phrase: str, lookup: Lookup, *, literally: bool = False) -> bool:
    """Whether some document has a phrase's words side by side. With `literally`, small words count too."""

    def find() -> bool:
        documents = lookup.documents(holding(phrase), phrase, _DOCUMENTS_READ)
        texts = [searched_text(document, _CHARACTERS_READ) for document in documents]
        if not literally:
            return any(map(Unwanted(phrase).occurs_in, texts))
        pattern = re.compile(r"\b" + "[- ]?".join(map(re.escape, WORD.findall(phrase))) + r"\b", re.IGNORECASE)
        return any(map(pattern.search, texts))

    return lookup.remembered(("said", phrase, literally), find)


def _is_in_a_title(phrase: str, query: str, lookup: Lookup) -> bool:
    """As in "dvd no country for old men": a document has the negation and the words after it, with capitals."""
    found = re.search(rf"\b(?:not?|without) (?:an? |the )?{re.escape(phrase)}(?: [a-z']+){{2}}", query, re.IGNORECASE)
    if not found or len(terms(found[0])) <= len(terms(phrase)):
        return False
    texts = (searched_text(one, _CHARACTERS_READ) for one in lookup.documents(holding(found[0]), query, 10))
    return any(said.split()[-1].istitle() for text in texts for said in pattern_of(found[0]).findall(text))


def with_year_settled(plan: Plan, lookup: Lookup) -> Plan:
    """A year before a thing is a condition where such things are dated, and it is not part of one's name."""
    if condition := model_year(plan):
        if lookup.of_kind("year").any() and any(
            _years(facts, lookup).size for _, facts in _nearest(plan.topic, lookup)
        ):
            return plan
        topic = f"{plan.query[condition.start : condition.end]} {plan.topic}"
        return replace(plan, topic=topic, conditions=plan.conditions[1:])
    year = leading_year(plan)
    if not year or not lookup.of_kind("year").any() or len(plan.conditions) == MAX_CONDITIONS:
        return plan
    thing = plan.topic[year.end() :]
    dates = [_own_years(facts, lookup) for _, facts in lookup.facts(holding(thing), thing, _DOCUMENTS_READ)]
    if 2 * sum(own.size > 0 for own in dates) <= len(dates):
        return plan
    # The "1984" of a book from 1949 is its name, and the "2020" of a wine from 2020 is its date.
    saying = lookup.facts(all_of(holding(thing), HasTerm(year[0])), plan.topic, _DOCUMENTS_READ)
    named = [facts for record, facts in saying if pattern_of(year[0]).search(searched_text(record.document))]
    agreeing = sum(int(year[0]) in _own_years(facts, lookup) for facts in named)
    in_fields = any((_years(facts, lookup)["passage"] == IN_FIELD).any() for facts in named)
    is_dated = not named or (2 * agreeing > len(named) and (in_fields or _others_differ(dates, int(year[0]))))
    return with_year(plan, year) if is_dated else plan


def _others_differ(dates: list[Array], year: int) -> bool:
    return any(own.size and year not in own for own in dates)


def _years(facts: Array, lookup: Lookup) -> Array:
    years: Array = facts[lookup.of_kind("year")[facts["label"]]]
    return years


def _own_years(facts: Array, lookup: Lookup) -> Array:
    """The years that date a document itself: those of its fields, or else one that opens its text."""
    years = _years(facts, lookup)
    in_fields = years["passage"] == IN_FIELD
    own: Array = years["first"][in_fields if in_fields.any() else years["start"] <= _TITLE_REACH].astype(int)
    return own


def with_leaning_settled(plan: Plan, lookup: Lookup) -> Plan:
    """A leaning orders the matches where the things sought have prices. Elsewhere, "affordable" is just a word."""
    word = cheap_word(plan.topic) if plan.leaning else None
    if not word:
        return replace(plan, sort=plan.leaning) if plan.leaning and not plan.sort else plan
    topic, money = without(plan.topic, word.span()), lookup.of_kind("money")
    nearest = _nearest(topic, lookup) if money.any() else []
    amounts = [facts[money[facts["label"]]] for _, facts in nearest]
    is_listed = 2 * sum((own["passage"] == IN_FIELD).any() for own in amounts) > len(nearest)
    is_priced = 2 * sum(0 < len(own) <= _MOST_PRICES for own in amounts) > len(nearest)
    is_subject = 4 * sum(bool(pattern_of(plan.topic).search(one.text)) for one, _ in nearest) > len(nearest)
    if not is_listed and (not is_priced or is_subject):
        return replace(plan, leaning=None)
    plan = replace(plan, topic=topic, sort=plan.sort or plan.leaning)
    return noting(plan, f'"{word[0]}" puts lower prices first.')


def _nearest(topic: str, lookup: Lookup) -> list[tuple[Record, Array]]:
    """Documents that have a topic's words, or any if none has them all."""
    return lookup.facts(holding(topic) if lookup.has(topic) else EVERYTHING, topic, _DOCUMENTS_READ)


def with_measures_renamed(plan: Plan, lookup: Lookup, settings: Settings) -> Plan:
    """Names each measure by those of its synonyms that the index uses. Several are alternatives."""
    if not settings.synonyms or not (plan.conditions or plan.sort):
        return plan
    labelled = lookup.remembered("labels", lambda: {frozenset(terms(one.attribute)) for one in lookup.snapshot.labels})

    def names(attribute: str) -> list[str]:
        """The attribute's wordings that label a number, or else that some document has."""
        wordings = thesaurus(settings).wordings(attribute)
        if len(wordings) == 1:
            return wordings
        labels = [one for one in wordings if any(label.issuperset(terms(one)) for label in labelled)]
        return labels or list(filter(lookup.has, wordings)) or [attribute]

    conditions: dict[Condition, None] = {}
    spare = 1 + max((condition.group or 0 for condition in plan.conditions), default=0)
    for position, condition in enumerate(plan.conditions):
        found = names(condition.attribute) if condition.attribute and condition.attribute != "year" else []
        if found in ([], [condition.attribute]):
            conditions[condition] = None
            continue
        group = spare + position if condition.group is None else condition.group
        conditions |= dict.fromkeys(replace(condition, attribute=name, group=group) for name in found)
        if not {one.attribute for one in plan.conditions}.issuperset(found):
            plan = noting(plan, taken_as(condition.attribute or "", found))
    sort = plan.sort and replace(plan.sort, attribute=names(plan.sort.attribute)[0])
    return replace(plan, conditions=tuple(conditions), sort=sort) if len(conditions) <= MAX_CONDITIONS else plan
