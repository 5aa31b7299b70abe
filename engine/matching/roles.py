"""The role of each word of a topic: a name, the thing sought, a word that tells things apart, or a description."""

import re
from collections.abc import Iterator

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasEntry, all_of, any_of, none_of
from numseek.engine.conditions.linking.sought import without_periods
from numseek.engine.matching.english import is_common, is_derived, is_known_name, listed
from numseek.engine.matching.likeness import FEWEST, Likeness, NoLikeness
from numseek.engine.matching.meanings import Meanings, is_landmark, stands_for_another
from numseek.engine.matching.needs import JOINING, Need, merged
from numseek.engine.matching.scope import Scope
from numseek.engine.matching.subjects import Named, subjects_in
from numseek.engine.matching.words import Forms, Word, as_one, forms_of, head_of, words_of
from numseek.engine.query.plan import Plan
from numseek.engine.query.synonyms import Thesaurus
from numseek.indexer import dictionary
from numseek.indexer.dictionary import AFFIRMS, DENIES, HAS, IS, IS_NOT, LABELLED, MAY_BE, NAME
from numseek.indexer.profile.denials import denied_in
from numseek.indexer.profile.nouns import known_things, noun_key, sorts_of
from numseek.indexer.profile.places import STREET_WORDS
from numseek.indexer.profile.things import LIKE_A_NOUN
from numseek.indexer.reading.line_items import measures_in

_NEAR_A_WORD = 0.25  # similarity
_MOST_WORDS_IN_PROSE, _MOST_WORDS_IN_A_CATALOGUE, _MOST_WORDS = 4, 8, 32
_OF_A_PLACE = re.compile(r"(?:[ei]an|can|ish|ese)$")
_ASKING = re.compile(r"\b(?:how|what|when|where|which|who|why|is|was|does|did)\b", re.IGNORECASE)
_SELDOM, _OFTEN, _MOSTLY, _NEARLY_ALL = 0.03, 0.5, 0.6, 0.85
_KNOWN_THING, _MODEL, _TITLED, _SORTED = (
    HasEntry((flag,)) for flag in (dictionary.KNOWN_THING, dictionary.MODEL, dictionary.TITLED, dictionary.SORTED)
)
_LISTING = HasEntry((dictionary.TITLED, dictionary.PRICED))
_UNKNOWN_THING = none_of(_KNOWN_THING)


class Roles:
    """`near` has the documents that are similar to the whole topic. `needs` sets `notes`, `subjects` and `is_general`.

    With `passages`, a describing word must be in the passage itself.
    """

    def __init__(self, plan: Plan, scope: Scope, meanings: Meanings | None, near: Filter, *, passages: bool) -> None:
        self.notes: list[str] = []
        self.subjects: list[Named] = []
        self.is_general = False
        self._scope, self._near, self._passages = scope, near, passages
        self._likeness = Likeness(scope, meanings) if meanings else NoLikeness()
        self._is_numeric, is_question = bool(plan.conditions or plan.sort), plan.query.rstrip().endswith("?")
        # A period is accounted for by the deciding fact.
        is_dated = self._is_numeric or is_question or (scope.share(dictionary.REPORT) and measures_in(plan.topic))
        self._topic = without_periods(plan.topic) if is_dated else plan.topic
        self._words = words_of(self._topic, plan.query)[:_MOST_WORDS]
        self._conditions = plan.conditions
        self._denied = denied_in(self._topic)
        if len(self._denied) > 1 and self._words and self._words[-1].forms.is_thing:  # "no HOA condo" asks for a condo
            self._denied -= {self._words[-1].forms.stems[0]}
        self._tallies = scope.tallies([entry for word in self._words for entry in word.forms.tallied])
        self._is_catalogue = scope.share(dictionary.TITLED) >= _MOSTLY
        most = _MOST_WORDS_IN_A_CATALOGUE if self._is_catalogue else _MOST_WORDS_IN_PROSE
        asks_for_a_fact = (
            is_question and not self._is_numeric and (not self._is_catalogue or _ASKING.search(plan.query))
        )
        self._is_long = len(self._words) > most or bool(asks_for_a_fact)
        # Whoever puts a question to one chosen document has said what it is about, and its text may only say "it".
        self._names_bind = not (asks_for_a_fact and scope.size == 1 < scope.snapshot.size)

    def needs(self, synonyms: Thesaurus | None) -> list[Need]:
        """One for each word that asks for something. Words that are alternatives share one."""
        needs = dict(self._subjects()) if self._tallies[dictionary.HAS_SUBJECT] else {}
        words = [word for word in self._words if word not in needs and not self._is_idle(word)]
        needs |= {word: self._name(word) for word in words if self._is_name(word)}
        self.is_general, words = not needs, [word for word in words if word not in needs]
        if words:
            needs |= self._by_similarity(words) if self._is_long else self._word_by_word(words)
        if len(needs) < 2:
            return list(needs.values())
        spans = [found[:2] for found in synonyms.found_in(self._topic)] if synonyms else []
        return merged(self._words, needs, spans, self._scope.count)

    def _is_idle(self, word: Word) -> bool:
        key, (noun, verb, *_) = word.forms.key, (*self._words, word)
        if word in (noun, verb) and noun.forms.key in listed("anything") and verb.forms.joined in listed("saying"):
            return self._is_numeric or len(self._words) > 2
        if key in listed("anything"):
            return word is head_of(self._words) and (len(self._words) > 1 or self._is_numeric)
        if word.forms.joined in listed("idle"):
            return not word.forms.is_thing or word is not self._words[-1]
        return key == "free" and bool(self._denied)

    def _subjects(self) -> Iterator[tuple[Word, Need]]:
        """All the subjects that are named share one need, since a document has one at most."""
        self.subjects = found = subjects_in(self._topic, self._scope)
        names = " or ".join(dict.fromkeys(one.name for one in found))
        need = Need(names, any_of(*[one.filter for one in found]), is_name=True)
        return ((word, need) for word in self._words for one in found if one.start <= word.start < one.end)

    def _is_name(self, word: Word) -> bool:
        """A code, a word that is no everyday one, or one that both the query and the documents capitalise."""
        forms = word.forms
        if forms.is_code:
            return not self._is_long or word.is_capitalised or (word.text.isalnum() and not word.text.isdecimal())
        is_written_so = 2 * self._tallies[NAME + forms.stems[0]] > self._tallies[HAS + forms.stems[0]]
        if forms.is_thing or not word.text.isalpha() or is_common(forms.joined) or is_derived(forms.joined):
            is_unknown = not self._is_had(forms) and not forms.is_thing and word is not head_of(self._words)
            return word.is_capitalised and (is_written_so or is_unknown) and not self._is_what_some_are(forms)
        if word.is_capitalised or is_known_name(forms.joined) or is_written_so:
            return not self._is_what_some_are(forms)
        return not self._is_long and not self._is_what_some_are(forms) and word is not self._general_noun(word)

    def _general_noun(self, word: Word) -> Word | None:
        """A rare word is no name if it is true of the whole index."""
        is_head = word is head_of(self._words) and word.text.endswith("s")
        return word if is_head and self._likeness.is_general(word.text, word.forms.having()) else None

    def _name(self, word: Word) -> Need:
        """Similarity never accounts for a name."""
        having = self._having(word, anywhere=True)
        is_line = self._tallies[dictionary.REPORT] and measures_in(word.text)  # "COGS" is a cost of sales
        if not is_line and not self._is_had(word.forms) and not self._scope.count(having):
            self.notes.append(f'No document has "{word.text}".')
        street = dictionary.STREET + word.forms.stems[0]
        is_elsewhere = 0 < self._tallies[street] < self._tallies[HAS + word.forms.stems[0]]
        if is_elsewhere and STREET_WORDS.isdisjoint([other.forms.joined for other in self._words]):
            having = all_of(having, none_of(HasEntry((street,))))
        # Prose seldom repeats where a thing is or comes from, so a text that lacks that may still be meant.
        is_firm = self._is_catalogue or not (word.is_aside or _OF_A_PLACE.search(word.forms.joined))
        having = having if word.forms.is_code else self._as_a_label(word, having)
        return Need(word.text, having, is_firm, is_name=self._names_bind)

    def _by_similarity(self, words: list[Word]) -> dict[Word, Need]:
        """A document that is near the whole of a long topic need not have its words."""
        self.is_general, near = False, self._near
        return {word: Need(word.text, any_of(self._having(word), near), is_firm=False, is_dear=True) for word in words}

    def _word_by_word(self, words: list[Word]) -> dict[Word, Need]:
        """The head is the last word before any preposition, unless that is no thing here and an earlier one is."""
        own = [word for word in words if not word.is_aside and word.forms.joined not in listed("opinions")]
        things = [word for word in own if word.forms.is_thing or self._is_what_some_are(word.forms)]
        if things and not self._is_catalogue and own[-1] is not things[-1] and is_landmark(own[-1].forms.key):
            things = []  # "cookie fines" are fines
        if things and not self._tallies[IS + things[-1].forms.key] and self._only_describes(things[-1], own[-1]):
            things = []
        heads = things or [word for word in own if not self._names_a_measure(word)]
        head = heads[-1] if heads else None
        need, is_general = self._thing(head) if head else (None, False)
        needs = {head: need} if head and need else {}
        for at, word in enumerate(words):
            if word is head:
                continue
            following = words[at + 1] if at + 1 < len(words) else word
            is_listed = following.link in JOINING and (following in things or following.link == "or")
            if word in things and word is not things[-1] and is_listed:
                needs[word] = self._thing(word)[0]
            else:
                needs[word] = self._description(word, head if is_general else None)
            self.is_general &= needs[word].filter is EVERYTHING
        self.is_general &= is_general or not head
        return needs if self._is_catalogue or not head or is_general else self._as_in_prose(needs, head)

    def _only_describes(self, thing: Word, last: Word) -> bool:
        """Whether a listed noun that no document is only describes another, or a number: "land rover", "pus cells"."""
        if self._count(IS, thing.forms.sorts) or not self._count(LABELLED, thing.forms.stems):
            return False
        is_noun = last.forms.joined == f"{last.forms.key}s" or LIKE_A_NOUN.fullmatch(last.forms.joined) is not None
        return self._names_a_measure(thing) or (last is not thing and is_noun)

    def _names_a_measure(self, word: Word) -> bool:
        return any(word.forms.joined in (each.attribute or "").split() for each in self._conditions)

    def _as_in_prose(self, needs: dict[Word, Need], head: Word) -> dict[Word, Need]:
        """Prose words one thing in many ways, so similarity will do, but for words that often go with the head."""
        others, holders = [word for word in needs if word is not head], head.forms.having()
        count, *together = self._scope.counts(holders, *(all_of(holders, word.forms.having()) for word in others))
        loose = [word for word, own in zip(others, together, strict=True) if own < _OFTEN * count]
        loose += [head] * (count > 0 and len(loose) == len(others))
        near = all_of(_UNKNOWN_THING, self._near)
        for word in loose:
            filter_ = any_of(needs[word].filter, near if word is head else self._near)
            needs[word] = Need(word.text, filter_, is_firm=False, is_dear=True)
        return needs

    def _thing(self, word: Word) -> tuple[Need, bool]:
        """A listing must be the thing. Any other document may also say that it is, or be similar.

        With the need comes whether the word is true of the whole index.
        """
        forms, scope, likeness = word.forms, self._scope, self._likeness
        being, is_thing = self._count(IS, forms.sorts), forms.is_thing or self._is_what_some_are(forms)
        things = _being(forms) if being else HasEntry(tuple([MAY_BE + sort for sort in forms.sorts]))
        not_another, having = none_of(HasEntry(tuple([IS_NOT + sort for sort in forms.sorts]))), self._having(word)
        titles_tell = is_thing and scope.share(dictionary.KNOWN_THING) >= _MOSTLY
        called_so = any_of(forms.having(LABELLED), all_of(none_of(_TITLED), having))
        if titles_tell and being >= _NEARLY_ALL * scope.size and scope.size >= FEWEST:
            others = all_of(not_another, any_of(called_so, likeness.usual()))
            return Need(word.text, any_of(things, others), is_dear=True), True
        is_settled = titles_tell and being > 0 and forms.key not in listed("collective")
        may_mean_all = not is_settled or (stands_for_another(forms.key) and being < _OFTEN * scope.size)
        if may_mean_all and likeness.is_general(word.text, having):
            return Need(word.text, any_of(_UNKNOWN_THING, things, likeness.usual()), is_dear=True), True
        if is_settled:
            having = called_so
            alike = likeness.like(word.text, things, _MODEL) if scope.share(dictionary.MODEL) else NOTHING
        elif forms.key in listed("bearers"):
            alike = likeness.bearing(word.text, self._is_catalogue)
        elif not is_thing and self._is_catalogue and self._is_had(forms) and not is_landmark(forms.key):
            alike = NOTHING  # it is a word that tells things apart, such as "diesel"
        else:
            alike = likeness.of_the_kind(word.text)
            if being and scope.count(HasEntry(tuple([dictionary.SORTED_AS + sort for sort in forms.sorts]))):
                alike = all_of(none_of(_SORTED), alike)  # categories tell this thing from the others
        if not is_thing:
            return Need(word.text, any_of(things, having, alike), is_firm=False, is_dear=True), alike is EVERYTHING
        filter_ = any_of(things, all_of(_UNKNOWN_THING, not_another, any_of(having, alike)))
        return Need(word.text, filter_, is_firm=titles_tell, is_dear=alike is not NOTHING), False

    def _description(self, word: Word, general_head: Word | None) -> Need:
        """A word that the index uses binds. For one that it lacks, similarity has to do."""
        forms, having, likeness = word.forms, self._having(word), self._likeness
        labelled = self._count(LABELLED, forms.stems)
        if forms.joined in listed("opinions") and labelled <= (_SELDOM * self._scope.size if general_head else 0):
            return Need(word.text, EVERYTHING)
        if general_head and not (self._is_catalogue and self._is_what_some_are(forms)):
            phrase = self._topic[min(word.start, general_head.start) : max(word.end, general_head.end)]
            is_purpose = word.link == "to" and is_common(forms.joined) and not forms.is_thing  # "place to stay"
            if (
                is_purpose
                or likeness.is_general(word.text, having)
                or likeness.completes(phrase, general_head.text, having)
            ):
                return Need(word.text, EVERYTHING)
        if not self._is_had(forms) and not self._scope.count(having):
            return Need(word.text, likeness.near(word.text, _NEAR_A_WORD), is_firm=False, is_dear=True)
        is_sort = forms.is_thing and not word.is_aside  # the "olive" of "olive oil"
        return Need(word.text, self._as_a_label(word, having) if is_sort else having, is_firm=self._is_catalogue)

    def _having(self, word: Word, *, anywhere: bool = False) -> Filter:
        """The documents that have a word in some form and do not deny it, or that deny it if the query does."""
        forms, at = word.forms, self._words.index(word)
        if forms.stems[0] in self._denied:
            return forms.having(DENIES)
        having = forms.having()
        if self._passages and not anywhere:
            having = any_of(forms.having(in_passage=True), forms.having(LABELLED))
        for pair in self._words[max(at - 1, 0) : at + 1], self._words[at : at + 2]:
            if len(pair) == 2 and not pair[1].link:
                together = as_one(*pair)
                if any(map(self._scope.tallies(together.as_written).get, together.as_written)):
                    is_model = word is pair[1] and forms.is_code  # the "13" of "iphone 13" is no other 13
                    having = any_of(together.having(), NOTHING if is_model else having)
        if anywhere:
            return having
        affirming, denying = (prefix + forms.stems[0] for prefix in (AFFIRMS, DENIES))
        if self._tallies[denying]:  # a long text may deny in one place what it is about
            having = all_of(having, none_of(all_of(HasEntry((denying,)), _LISTING)))
        return any_of(having, HasEntry((affirming,))) if self._tallies[affirming] else having

    def _as_a_label(self, word: Word, having: Filter) -> Filter:
        """Where titles and fields are a word's usual place, it is not enough that a listing mentions it elsewhere."""
        first = word.forms.stems[0]
        share = _SELDOM if word.forms.is_thing else _NEARLY_ALL
        if not self._is_catalogue or self._tallies[LABELLED + first] <= share * self._tallies[HAS + first]:
            return having
        return all_of(having, any_of(word.forms.having(LABELLED), _UNKNOWN_THING, none_of(_TITLED)))

    def _is_what_some_are(self, forms: Forms) -> bool:
        """Whether titles use a word mostly for the thing itself, and not for its brand or its sort."""
        being = self._count(IS, forms.sorts)
        if forms.is_thing:
            return 4 * being > self._tallies[NAME + forms.stems[0]]
        return 0 < self._count(LABELLED, forms.stems) <= 2 * being and 2 * self._tallies[NAME + forms.stems[0]] < being

    def _is_had(self, forms: Forms) -> bool:
        return any(map(self._tallies.get, forms.entries))

    def _count(self, prefix: str, words: tuple[str, ...]) -> int:
        return sum([self._tallies[prefix + word] for word in words])


def _being(forms: Forms) -> Filter:
    """The documents that are the thing or a sort of it. A "smart calling watch" is a smart watch."""
    being = HasEntry(tuple([IS + sort for sort in forms.sorts]))
    first, _, last = known_things().get(forms.key, "").partition(" ")
    if not last or forms.key not in sorts_of(noun_key(last)) or noun_key(last) in forms.sorts:
        return being
    return any_of(being, all_of(HasEntry((IS + noun_key(last),)), forms_of(first).having(LABELLED)))
