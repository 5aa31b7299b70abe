"""Learns more wordings of the lines of accounts, from the rows in which firms tag the same concept."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable

from numseek.eval.linking.examples import DATA
from numseek.eval.linking.filings import Firm
from numseek.indexer.reading.line_items import listed, listed_terms_in, split_asides


def learn_aliases(firms: Iterable[Firm]) -> dict[str, list[str]]:
    """For each item, the labels that mean nothing else, and that the lexicon would not take for it."""
    meanings: dict[str, set[str]] = defaultdict(set)
    unfit = set(listed("altering"))
    for firm in firms:
        unfit.update(stem for term in listed_terms_in(firm.name) if not term.is_light for stem in term.stems)
        for concept, labels in firm.labels.items():
            for label in labels:
                meanings[label].add(concept)
    aliases: dict[str, list[str]] = defaultdict(list)
    for concepts, wordings in tomllib.loads((DATA / "measures.toml").read_text("utf-8")).items():
        asked = [term for term in listed_terms_in(wordings.partition(",")[0]) if not term.is_light]
        if len(asked) == 1 and (item := asked[0].item):
            for label in sorted(label for label, own in meanings.items() if own <= set(concepts.split())):
                terms = [term for term in listed_terms_in(label) if not term.is_light]
                stems = {stem for term in terms for stem in term.stems}
                # A label with none of the item's words may be a part's, whose section names the measure.
                if len(terms) > 1 and stems & set(asked[0].stems) and not (stems & unfit or split_asides(label)[1]):
                    aliases[item.name].append(label)
    return dict(aliases)
