"""What a reader found in a few documents. It stands in for the rules' finding, in filters and in hits alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import NOTHING, Among, Filter, all_of, any_of, none_of
from numseek.engine.backends.link import Weighed
from numseek.engine.backends.protocol import Array, Candidates

BY_READER = "the reader of prose"


class Finding(NamedTuple):
    """The facts of one document or passage that have a standing, each known by where it is written.

    Attributes:
        id_key: The document's.
        passage: The number of its first passage, or of the one passage that was judged.
        scores: In a link's points.
        odds: The log-odds that the reader and the rules together give each fact, or NaN if it was not read.
    """

    id_key: int
    passage: int
    places: Array
    scores: Array
    decides: Array
    odds: Array


def places_of(facts: Array) -> Array:
    """A number for each fact that tells it from the rest of its document's text. Those of fields get -1."""
    return np.where(facts["passage"] < 0, -1, facts["start"].astype(np.int64) << 32 | facts["label"])


def located(findings: Sequence[Finding], candidates: Candidates) -> Iterator[tuple[Finding, int, Array, Array]]:
    """Each finding that is about a candidate: its position, its facts' rows, and their positions in the finding."""
    for finding in findings:
        for owner in (candidates.id_keys == finding.id_key).nonzero()[0].tolist():
            if candidates.whole is None or candidates.passage_numbers[owner] == finding.passage:
                start, stop = candidates.fact_owners.searchsorted([owner, owner + 1])
                rows, own = (places_of(candidates.facts[start:stop])[:, None] == finding.places).nonzero()
                yield finding, owner, start + rows, own


def revised(weighed: Weighed, findings: Sequence[Finding], candidates: Candidates) -> tuple[Weighed, dict[int, float]]:
    """The facts that have a standing after the findings, and the odds of those that were read, by their rows."""
    if not findings:
        return weighed, {}
    kept, parts, odds = np.ones(len(weighed.rows), bool), [], dict[int, float]()
    for finding, owner, rows, own in located(findings, candidates):
        kept &= weighed.owners != owner
        parts.append((rows, finding.scores.take(own), finding.decides.take(own)))
        read = ~np.isnan(finding.odds.take(own))
        odds.update(zip(rows[read].tolist(), finding.odds[own[read]].tolist(), strict=True))
    parts.append((weighed.rows[kept], weighed.scores[kept], weighed.decides[kept]))
    rows, scores, decides = map(np.concatenate, zip(*parts, strict=True))
    order = rows.argsort()
    rows, scores, decides = rows.take(order), scores.take(order), decides.take(order)
    owners, facts = candidates.fact_owners.take(rows), candidates.facts.take(rows)
    return Weighed(rows, owners, facts, scores, decides, weighed.occurrences), odds


class Review(NamedTuple):
    """The findings on one condition. `handles` ascend, and each has a level `before` and `after`."""

    findings: Sequence[Finding]
    handles: Array
    before: Array
    after: Array

    def amended(self, judged: Filter, at_most: int) -> Filter:
        """The documents with this level or a better one, given those that have it by the rules."""
        had, has = self.before <= at_most, self.after <= at_most
        gained, lost = (Among(self.handles[own]) if own.any() else NOTHING for own in (has & ~had, had & ~has))
        return any_of(gained, all_of(none_of(lost), judged))
