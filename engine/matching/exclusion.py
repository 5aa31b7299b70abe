"""What a query excludes: a document that has the thing is off the topic, unless it denies it."""

from collections.abc import Set

from numseek.engine.backends.filters import AllOf, AnyOf, Filter, HasEntry, Not, all_of, any_of, none_of
from numseek.engine.matching.words import words_of
from numseek.indexer.dictionary import AFFIRMS, DENIES, HAS, JOINED, run_together


def free_of(phrase: str) -> Filter:
    """The documents that a phrase does not exclude. "Nuts" are almonds too, and "no peanuts" leaves those in."""
    if not (words := words_of(phrase)):
        return all_of()
    *leading, last = (word.forms for word in words)
    undenied = (all_of(HasEntry((HAS + stem,)), none_of(HasEntry((DENIES + stem,)))) for stem in last.stems)
    has_it = any_of(*undenied, last.having(AFFIRMS)) if last.is_thing else any_of(last.having(), last.having(AFFIRMS))
    has_all = all_of(*(any_of(forms.having(), forms.having(AFFIRMS)) for forms in leading), has_it)
    having = any_of(has_all, HasEntry((JOINED + run_together(phrase),)))
    return any_of(HasEntry((DENIES + last.stems[0],)), none_of(having))


def is_excluded(phrase: str, entries: Set[str]) -> bool:
    """The same test, on the entries of a document that is in no index."""

    def holds(filter_: Filter) -> bool:
        match filter_:
            case AllOf(parts):
                return all(map(holds, parts))
            case AnyOf(parts):
                return any(map(holds, parts))
            case Not(part):
                return not holds(part)
        return isinstance(filter_, HasEntry) and not entries.isdisjoint(filter_.entries)

    return not holds(free_of(phrase))
