"""Settles, with the index at hand, the readings that a query's words alone leave open."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, HasEntry, HasLabel, all_of, any_of
from numseek.engine.backends.link import LabelSet
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.criterion import Level
from numseek.engine.conditions.planner import fit
from numseek.engine.matching.reports import as_asked_of_reports
from numseek.engine.matching.respelling import respelled
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.words import forms_of, having_all, words_of
from numseek.engine.query.leaning import cheap_word
from numseek.engine.query.model_years import leading_year, model_year, with_year
from numseek.engine.query.parser import parse_with_rules
from numseek.engine.query.phrases import taken_as, without
from numseek.engine.query.plan import Condition, Plan, noting
from numseek.engine.query.synonyms import thesaurus, with_synonyms
from numseek.engine.query.vocabulary import singular
from numseek.indexer import dictionary
from numseek.indexer.limits import MAX_CONDITIONS
from numseek.indexer.settings import Settings
from numseek.indexer.storage.arrays import FACT
from numseek.indexer.terms import terms


def settled(plan: Plan, scope: Scope, catalog: Catalog) -> Plan:
    """The plan as it is searched, with a note on each change. Doing this twice changes nothing more."""
    settings = catalog.settings
    if catalog.reports:
        plan = as_asked_of_reports(plan, scope, settings)
    if settings.synonyms:
        plan = _with_measures_renamed(with_synonyms(plan, settings), scope, catalog)
    if plan.excluded:
        plan = _with_negations_settled(plan, scope, settings)
    plan = with_synonyms(respelled(plan, scope), settings)
    return _with_leaning_settled(_with_year_settled(plan, scope, catalog), scope)


def _with_negations_settled(plan: Plan, scope: Scope, settings: Settings) -> Plan:
    """Finds where each excluded phrase ends, and whether the words that deny it belong to the topic."""
    topic, excluded = plan.topic, []
    for phrase in plan.excluded:
        if _is_in_a_title(phrase, plan.query, scope):
            return replace(plan, topic=parse_with_rules(plan.query, settings, negations=False).plan.topic, excluded=())
        words = phrase.split()
        if kept := re.search(rf"(?<!\w)(?:non?|not)[- ]{re.escape(phrase)}(?!\w)", topic, re.IGNORECASE):
            if scope.count(forms_of(kept[0]).having(dictionary.LABELLED)):  # a sort of thing: "non-stick pan"
                excluded += [phrase] * (len(words) == 1)  # more words than one are a name: "not another teen movie"
                continue
            topic = without(topic, kept.span())
        # In "no pets downtown", "downtown" is wanted.
        length = next((at for at, word in enumerate(words[:-1], 1) if topic and _ends_a_phrase(word)), len(words))
        if length < len(words) and scope.count(all_of(*(_denying(word) for word in words))):
            length = len(words)
        excluded.append(" ".join(words[:length]))
        topic = " ".join([topic, *words[length:]]).strip() if words[length:] else topic
    return replace(plan, topic=topic, excluded=tuple(excluded))


def _denying(word: str) -> Filter:
    return forms_of(word).having(dictionary.DENIES)


def _ends_a_phrase(word: str) -> bool:
    """As "pets" and "smoking" do. The "brown" of "without brown sugar" needs the word after it."""
    return word.lower().endswith("ing") or singular(word.lower()) != word.lower()


def _is_in_a_title(phrase: str, query: str, scope: Scope) -> bool:
    """As in "dvd no country for old men": a title has the negation and the words after it."""
    found = re.search(rf"\b(?:not?|without) (?:an? |the )?{re.escape(phrase)}(?: [a-z']+){{2}}", query, re.IGNORECASE)
    if not found or len(stems := terms(found[0])) <= len(terms(phrase)):
        return False
    labelled = (HasEntry((dictionary.LABELLED + each,)) for each in stems)
    return scope.count(all_of(_denying(phrase.split()[0]), *labelled)) > 0


def _with_year_settled(plan: Plan, scope: Scope, catalog: Catalog) -> Plan:
    """A year before a thing is a condition where such things are dated, and it is not part of one's name."""
    if condition := model_year(plan):
        if scope.count(all_of(_things_like(plan.topic, scope), _dated(catalog))):
            return plan
        topic = f"{plan.query[condition.start : condition.end]} {plan.topic}"
        return replace(plan, topic=topic, conditions=plan.conditions[1:])
    year = leading_year(plan)
    if not year or "year" not in catalog.kinds or len(plan.conditions) == MAX_CONDITIONS:
        return plan
    # The "1984" of a book from 1949 is its name, and the "2020" of a wine from 2020 is its date.
    dating, things = with_year(plan, year), having_all(plan.topic[year.end() :])
    (criterion,) = fit(Plan(conditions=dating.conditions[:1]), catalog, partial(np.empty, 0, FACT)).criteria
    named = all_of(things, HasEntry((dictionary.HAS + year[0],)))
    listings = HasEntry((dictionary.TITLED,))
    count, dated, naming, agreeing = scope.counts(
        things, all_of(things, listings, _dated(catalog)), named, all_of(named, criterion.at_least(Level.MET))
    )
    return dating if 2 * dated > count and (not naming or 2 * agreeing > naming) else plan


def _dated(catalog: Catalog) -> Filter:
    return HasLabel(LabelSet(np.isin(np.arange(len(catalog.labels)), catalog.kinds.get("year", []))))


def _things_like(topic: str, scope: Scope) -> Filter:
    """The documents that have a topic's words, or all if none has."""
    return things if scope.count(things := having_all(topic)) else EVERYTHING


def _with_leaning_settled(plan: Plan, scope: Scope) -> Plan:
    """A leaning orders the matches where the things sought have prices. Elsewhere, "affordable" is just a word."""
    word = cheap_word(plan.topic) if plan.leaning else None
    if not word:
        return replace(plan, sort=plan.leaning) if plan.leaning and not plan.sort else plan
    topic = without(plan.topic, word.span())
    things, saying = _things_like(topic, scope), any_of(*(each.forms.having() for each in words_of(word[0])))
    priced, titled = HasEntry((dictionary.PRICED,)), HasEntry((dictionary.TITLED,))
    count, listed, for_sale, about = scope.counts(
        things, all_of(things, priced, titled), all_of(things, priced), all_of(things, saying)
    )
    if 2 * listed <= count and (2 * for_sale <= count or 4 * about > count):
        return replace(plan, leaning=None)
    plan = replace(plan, topic=topic, sort=plan.sort or plan.leaning)
    return noting(plan, f'"{word[0]}" puts lower prices first.')


def _with_measures_renamed(plan: Plan, scope: Scope, catalog: Catalog) -> Plan:
    """Names each measure by those of its synonyms that the index uses. Several are alternatives."""
    if not (plan.conditions or plan.sort):
        return plan

    def names(attribute: str) -> list[str]:
        """The attribute's wordings that label a number, or else that some document has."""
        wordings = thesaurus(catalog.settings).wordings(attribute)
        if len(wordings) == 1:
            return wordings
        labels = [one for one in wordings if scope.count(HasLabel(LabelSet(catalog.vocabulary.named(one.lower()))))]
        return labels or [one for one in wordings if scope.count(having_all(one))] or [attribute]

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
