"""The role of each word of a topic: a name, the thing sought, a word that tells things apart, or a description."""

from collections.abc import Iterator
from typing import NamedTuple

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasEntry, all_of, any_of, none_of
from numseek.engine.conditions.linking.ask import without_time
from numseek.engine.matching.english import is_common, is_derived, is_known_name, listed
from numseek.engine.matching.likeness import Likeness, P
from numseek.engine.matching.meanings import Meanings
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.words import Forms, Word, forms_of, head_of, words_of
from numseek.engine.query.plan import Plan
from numseek.engine.query.synonyms import thesaurus
from numseek.indexer import dictionary
from numseek.indexer.profile.denials import denied_in
from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of

R = dict(long=0.3, word=0.25, thing=0.3, bearer=0.12)
_MOST_WORDS_IN_PROSE, _MOST_WORDS_IN_A_CATALOGUE, _MOST_WORDS = 4, 8, 32
_LONGEST_NAME = 4  # words
_MOSTLY, _NEARLY_ALL = 0.6, 0.85
_KNOWN_THING, _TITLED, _HAS_SUBJECT = (
    HasEntry((flag,)) for flag in (dictionary.KNOWN_THING, dictionary.TITLED, dictionary.HAS_SUBJECT)
)


class Need(NamedTuple):
    """A word as the query has it, and the documents that account for it.

    One that fails a need that `is_firm` is surely off the topic. One that `is_dear` takes vectors to try.
    """

    word: str
    filter: Filter
    is_firm: bool = True
    is_name: bool = False
    is_dear: bool = False


class Roles:
    """`notes` and `is_general` are set by `needs`."""

    def __init__(self, plan: Plan, scope: Scope, meanings: Meanings, *, passages: bool) -> None:
        self.notes: list[str] = []
        self.is_general = False
        self._plan, self._scope, self._passages = plan, scope, passages
        self._likeness = Likeness(scope, meanings)
        # A period is accounted for by the deciding fact.
        is_numeric = bool(plan.conditions or plan.sort) or plan.query.rstrip().endswith("?")
        self._topic = without_time(plan.topic, "")[0] if is_numeric else plan.topic
        self._words = words_of(self._topic, plan.query)[:_MOST_WORDS]
        self._tallies = scope.tallies([entry for word in self._words for entry in word.forms.tallied])
        self._is_catalogue = scope.share(dictionary.TITLED) >= _MOSTLY
        most = (
            _MOST_WORDS_IN_A_CATALOGUE
            if self._is_catalogue
            else _MOST_WORDS_IN_PROSE * bool(plan.conditions or plan.sort)
        )
        self._is_loose = len(self._words) > most or (not plan.conditions and plan.query.rstrip().endswith("?"))

    def needs(self) -> list[Need]:
        """One for each word that asks for something. Words that are alternatives share one."""
        needs = dict(self._subjects())
        words = [word for word in self._words if word not in needs and not self._is_idle(word)]
        needs |= {word: self._name(word) for word in words if self._is_name(word)}
        if words := [word for word in words if word not in needs]:
            needs |= self._loosely(words) if self._is_loose else self._closely(words)
        else:
            self.is_general = not needs
        return self._merged(needs) if len(needs) > 1 else list(needs.values())

    def _is_idle(self, word: Word) -> bool:
        key = word.forms.key
        if key in listed("anything"):
            return word is head_of(self._words) and (
                len(self._words) > 1 or bool(self._plan.conditions or self._plan.sort)
            )
        if key in listed("idle"):
            return not word.forms.is_thing or word is not self._words[-1]
        return key == "free" and bool(denied_in(self._topic))

    def _subjects(self) -> Iterator[tuple[Word, Need]]:
        """The words that name some document's subject. Another subject's document may only mention that name."""
        words = self._words
        if not self._tallies[dictionary.HAS_SUBJECT]:
            return
        runs = [words[at:end] for at in range(len(words)) for end in range(min(at + _LONGEST_NAME, len(words)), at, -1)]
        names = [dictionary.SUBJECT + dictionary.run_together(self._topic[run[0].start : run[-1].end]) for run in runs]
        known, taken = self._scope.tallies(names), -1
        for run, name in zip(runs, names, strict=True):
            if known[name] and run[0].start > taken:
                mentioning = all_of(none_of(_HAS_SUBJECT), *(word.forms.having() for word in run))
                written, taken = self._topic[run[0].start : run[-1].end], run[-1].start
                need = Need(written, any_of(HasEntry((name,)), mentioning), is_name=True)
                yield from ((word, need) for word in run)

    def _is_name(self, word: Word) -> bool:
        forms = word.forms
        if forms.is_code:
            return not self._is_loose or not (forms.joined.isdecimal() or "-" in word.text) or word.is_capitalised
        if (
            forms.is_thing
            and self._count(dictionary.IS, forms.sorts) > self._count(dictionary.NAME, forms.stems[:1]) / 4
        ):
            return False
        holding, named = self._count(dictionary.HAS, forms.stems[:1]), self._count(dictionary.NAME, forms.stems[:1])
        if (
            is_common(forms.joined)
            or forms.is_thing
            or is_derived(forms.joined)
            or " " in word.text
            or "-" in word.text
        ):
            is_subject_matter = word is head_of(self._words) and not word.is_aside and len(self._words) > 1
            return word.is_capitalised and not is_subject_matter and named >= holding / 2
        if word.is_capitalised or is_known_name(forms.joined):
            return True
        if self._is_loose:
            return named > holding / 2
        return not self._names_a_thing(forms) or named > holding / 2

    def _name(self, word: Word) -> Need:
        """Similarity never accounts for a name. Where titles or fields have it, a mention elsewhere does not either."""
        forms, having = word.forms, self._having(word, anywhere=True)
        if not any(map(self._tallies.get, forms.entries)) and not self._scope.count(having):
            self.notes.append(f'No document has "{word.text}".')
        elif not forms.is_code and self._is_catalogue and self._is_mostly_a_label(forms):
            having = all_of(having, any_of(forms.having(dictionary.LABELLED), none_of(_KNOWN_THING)))
        return Need(word.text, having, is_name=True)

    def _loosely(self, words: list[Word]) -> dict[Word, Need]:
        """A document that is near the whole topic need not have its words."""
        near = self._likeness.near(self._plan.topic.strip(), R["long"])
        return {word: Need(word.text, any_of(self._having(word), near), is_firm=False, is_dear=True) for word in words}

    def _closely(self, words: list[Word]) -> dict[Word, Need]:
        head = self._head(words)
        needs = {head: self._thing(head)} if head else {}
        head_is_general = self.is_general
        for word in words:
            if word is head:
                continue
            if word.forms.is_thing and head and self._is_beside(word, head):
                needs[word] = self._thing(word)
            else:
                needs[word] = self._description(word, head if head_is_general else None)
                self.is_general &= needs[word].filter is EVERYTHING
        return needs

    def _head(self, words: list[Word]) -> Word | None:
        """The noun for what is sought. It is the last word, unless that is no thing here and an earlier one is."""
        own = [word for word in words if not word.is_aside and word.forms.key not in listed("opinions")]
        things = [word for word in own if self._names_a_thing(word.forms)]
        return (things or own or [None])[-1]

    def _is_beside(self, word: Word, head: Word) -> bool:
        """Whether it is another thing that is sought: "laptops and tablets"."""
        following = self._words[self._words.index(word) + 1 :]
        return (
            not word.is_aside
            and bool(following)
            and following[0].link in ("or", "and", ",", "&")
            and head.forms.is_thing
        )

    def _names_a_thing(self, forms: Forms) -> bool:
        being = self._count(dictionary.IS, forms.sorts)
        return forms.is_thing or 0 < self._count(dictionary.LABELLED, forms.stems) <= 2 * being

    def _thing(self, word: Word) -> Need:
        """A listing must be the thing. Any other document may also say that it is, or be like those that are."""
        forms, scope, likeness = word.forms, self._scope, self._likeness
        being, is_thing = self._count(dictionary.IS, forms.sorts), self._names_a_thing(forms)
        things = _being(forms) if being else HasEntry(tuple([dictionary.MAY_BE + sort for sort in forms.sorts]))
        other = HasEntry((dictionary.IS_NOT + forms.key,))
        is_settled = (
            scope.share(dictionary.KNOWN_THING) >= _MOSTLY and is_thing and forms.key not in listed("collective")
        )
        if being >= _NEARLY_ALL * scope.size > 0 and is_settled:
            self.is_general = scope.share(dictionary.KNOWN_THING) * scope.size <= being / _NEARLY_ALL
            return Need(word.text, any_of(things, all_of(none_of(other), likeness.like(things))), is_dear=True)
        if not (is_settled and being) and likeness.is_general(word.text):
            self.is_general = True
            return Need(word.text, any_of(none_of(_KNOWN_THING), things, likeness.usual()), is_dear=True)
        having = self._having(word)
        is_had = any(map(self._tallies.get, forms.entries))
        if forms.key in listed("bearers"):
            alike = likeness.near(word.text, R["bearer"]) if is_had else EVERYTHING
        elif is_settled and scope.share(dictionary.KNOWN_THING) == 1:
            alike = NOTHING
        elif is_settled and being:
            alike = likeness.like(things)
        else:
            alike = (
                likeness.near(word.text, R["thing"])
                if is_thing or not self._count(dictionary.LABELLED, forms.stems)
                else NOTHING
            )
        unnamed = all_of(none_of(_KNOWN_THING), none_of(other), any_of(having, alike))
        filter_ = any_of(things, unnamed) if is_thing else any_of(things, having, unnamed)
        return Need(word.text, filter_, is_firm=is_settled, is_dear=alike is not NOTHING)

    def _description(self, word: Word, general_head: Word | None) -> Need:
        """A word that the index uses binds. For one that it lacks, similarity has to do."""
        forms, having = word.forms, self._having(word)
        is_label = self._count(dictionary.LABELLED, forms.stems) > 0
        is_had = any(map(self._tallies.get, forms.entries)) or self._scope.count(having) > 0
        is_opinion = forms.key in listed("opinions")
        if is_opinion and not is_label:
            return Need(word.text, EVERYTHING)
        if general_head:
            phrase = (
                f"{word.text} {general_head.text}"
                if word.start < general_head.start
                else f"{general_head.text} {word.link} {word.text}"
            )
            if self._likeness.is_general(word.text) or (
                self._likeness.is_general(phrase)
                and (not is_had or self._likeness.lift(phrase, general_head.text, having) < P["lift"] / 10)
                and (is_had or word.is_aside)
            ):
                return Need(word.text, EVERYTHING)
        if not is_had:
            return Need(word.text, self._likeness.near(word.text, R["word"]), is_firm=False, is_dear=True)
        if forms.is_thing and not word.is_aside and self._is_catalogue and self._is_mostly_a_label(forms):
            having = all_of(having, any_of(forms.having(dictionary.LABELLED), none_of(_KNOWN_THING)))
        return Need(word.text, having, is_firm=self._is_catalogue)

    def _having(self, word: Word, *, anywhere: bool = False) -> Filter:
        """The documents that have a word in some form and do not deny it, or that deny it if the query does."""
        forms = word.forms
        if forms.stems[0] in denied_in(self._topic):
            return forms.having(dictionary.DENIES)
        having = forms.having()
        if self._passages and not anywhere:
            having = any_of(forms.having(in_passage=True), forms.having(dictionary.LABELLED))
        at = self._words.index(word)
        for pair in self._words[max(at - 1, 0) : at + 1], self._words[at : at + 2]:
            if len(pair) == 2 and not pair[1].link:
                together = forms_of(f"{pair[0].forms.joined}{pair[1].forms.joined}")
                if any(map(self._scope.tallies(together.as_written).get, together.as_written)):
                    is_model = word is pair[1] and forms.is_code
                    having = any_of(together.having(), NOTHING if is_model else having)
        if forms.is_code or anywhere:
            return having
        denying = HasEntry((dictionary.DENIES + forms.stems[0],))
        return any_of(forms.having(dictionary.AFFIRMS), all_of(having, none_of(all_of(denying, _TITLED))))

    def _is_mostly_a_label(self, forms: Forms) -> bool:
        return self._count(dictionary.LABELLED, forms.stems) > 0

    def _count(self, prefix: str, words: tuple[str, ...]) -> int:
        return sum([self._tallies[prefix + word] for word in words])

    def _merged(self, needs: dict[Word, Need]) -> list[Need]:
        """Words joined by "or", two things or two names joined by "and", and the user's synonyms are alternatives."""
        settings = self._scope.snapshot.header.settings
        spans = [found[:2] for found in thesaurus(settings).found_in(self._topic)] if settings.synonyms else []
        groups: list[list[list[Need]]] = []
        previous = None
        for word in filter(needs.__contains__, self._words):
            need = needs[word]
            is_synonym = previous is not None and any(
                start <= previous.start and word.end <= end for start, end in spans
            )
            if previous is None or not (is_synonym or _is_alternative(previous, word, needs)):
                groups.append([[need]])
            elif word.link in ("or", "and", ",", "&"):
                groups[-1].append([need])
            else:
                groups[-1][-1].append(need)
            previous = word
        return list(
            dict.fromkeys(group[0][0] if len(group) == len(group[0]) == 1 else _either(group) for group in groups)
        )


def _is_alternative(left: Word, right: Word, needs: dict[Word, Need]) -> bool:
    if needs[left] is needs[right]:
        return False
    are_alike = (left.forms.is_thing and right.forms.is_thing and not right.is_aside) or (
        needs[left].is_name and needs[right].is_name
    )
    return right.link == "or" or (right.link == "and" and are_alike)


def _either(phrases: list[list[Need]]) -> Need:
    needs = [need for phrase in phrases for need in phrase]
    words = " or ".join(" ".join(need.word for need in phrase) for phrase in phrases)
    filter_ = any_of(*(all_of(*(need.filter for need in phrase)) for phrase in phrases))
    return Need(
        words,
        filter_,
        all(need.is_firm for need in needs),
        all(need.is_name for need in needs),
        any(need.is_dear for need in needs),
    )


def _being(forms: Forms) -> Filter:
    """The documents that are the thing or a sort of it. A "smart calling watch" is a smart watch."""
    being = HasEntry(tuple([dictionary.IS + sort for sort in forms.sorts]))
    *first, last = known_things().get(forms.key, "").split() or [""]
    if not first or forms.key not in sorts_of(noun_key(last)) or noun_key(last) in forms.sorts:
        return being
    return any_of(
        being, all_of(HasEntry((dictionary.IS + noun_key(last),)), forms_of(first[0]).having(dictionary.LABELLED))
    )
