"""Decides, once per condition, which labels of an index's vocabulary can answer it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from numseek.engine.linking import counts as counting
from numseek.engine.linking.measures import judge
from numseek.engine.linking.roles import Agreement, Role
from numseek.engine.linking.terms import MEASURE, RESTATES, WHOLE, Phrases, terms_of
from numseek.indexer.label import Label
from numseek.indexer.reading.lexicon import HINT, plain_kind

__all__ = ["Agreement", "Role", "Vocabulary"]

_REMEMBERED = 64
_PRIOR_USES = 1.0  # smooths the share of a rare unit


class _Kind:
    """The labels of one kind."""

    def __init__(self, kind: str, labels: list[Label], counts: NDArray[np.int64]) -> None:
        self._kind = plain_kind(kind)

        self._attributes = Phrases([label.attribute for label in labels], self._kind)
        units: dict[str, int] = {}
        self._unit_of = np.array([units.setdefault(label.unit, len(units)) for label in labels], dtype=np.intp)
        self._uses = counts.astype(np.float64)
        self._unit_uses = np.bincount(self._unit_of, self._uses)
        self._counts = counting.Counts(labels, self._attributes) if kind == counting.KIND else None

    def judge(self, unit: str, attribute: str, topic: str) -> Agreement:
        if self._counts:
            return self._counts.judge(unit, attribute, topic)
        agreement = judge(self._attributes, self._kind, attribute, topic)
        return self._weighed_by_unit(agreement) if attribute and len(self._unit_uses) > 1 else agreement

    def _weighed_by_unit(self, agreement: Agreement) -> Agreement:
        """Prefers unlabelled quantities in the attribute's usual units here: altitudes are seldom in miles."""
        roles, strength = agreement
        agreeing = np.bincount(self._unit_of, self._uses * (roles == Role.AGREES.value))
        if not (total := agreeing.sum()):
            return agreement
        usual = total / self._unit_uses.sum()
        lift = (agreeing + _PRIOR_USES) / (self._unit_uses * usual + _PRIOR_USES)
        factor = np.sqrt(lift).clip(0.3, 1.3).astype(np.float32).take(self._unit_of)
        weighed = np.minimum(strength * factor, np.maximum(strength, np.float32(0.75)))
        return Agreement(roles, np.where(roles == Role.UNLABELLED.value, weighed, strength))


class Vocabulary:
    """All the labels of one snapshot of an index. The arrays that it returns are shared, and so read-only.

    Args:
        labels: Each distinct kind, unit and attribute.
        counts: How many quantities have each label.
    """

    def __init__(self, labels: Sequence[Label], counts: NDArray[np.int64]) -> None:
        self.labels = labels
        self.counts = counts
        places: dict[str, list[int]] = {}
        for place, label in enumerate(labels):
            places.setdefault(label.kind, []).append(place)
        self._places = {kind: np.array(found, dtype=np.intp) for kind, found in places.items()}
        self._kinds: dict[str, _Kind] = {}
        self._agreement = lru_cache(_REMEMBERED)(self._agree)
        self._named = lru_cache(_REMEMBERED)(self._name)

    def agreement(self, kind: str, unit: str | None, attribute: str | None, topic: str) -> Agreement:
        """Each label's role and strength for a condition. Labels of another kind are FOREIGN."""
        return self._agreement(kind, (unit or "") if kind == counting.KIND else "", (attribute or "").lower(), topic)

    def named(self, attribute: str) -> NDArray[np.float32]:
        """How surely each label, of any kind, is what the attribute names: "price" names bare amounts of money."""
        return self._named(attribute.lower())

    def _kind(self, kind: str) -> _Kind:
        if kind not in self._kinds:
            places = self._places[kind]
            self._kinds[kind] = _Kind(kind, [self.labels[place] for place in places.tolist()], self.counts[places])
        return self._kinds[kind]

    def _agree(self, kind: str, unit: str, attribute: str, topic: str) -> Agreement:
        roles, strength = np.zeros(len(self.labels), np.int8), np.zeros(len(self.labels), np.float32)
        if (places := self._places.get(kind)) is not None:
            roles[places], strength[places] = self._kind(kind).judge(unit, attribute, topic)
        roles.flags.writeable = strength.flags.writeable = False
        return Agreement(roles, strength)

    def _name(self, attribute: str) -> NDArray[np.float32]:
        named = np.zeros(len(self.labels), np.float32)
        homes = _home_kinds(attribute, self._places)
        for kind, places in self._places.items():
            terms = terms_of(attribute, plain_kind(kind))

            is_default = any(
                kind in concept.default for term in terms for concept, weight in term.senses.items() if weight > HINT
            )
            is_specific = any(not term.traits & (RESTATES | WHOLE) for term in terms)
            if not is_specific and not any(term.traits & RESTATES for term in terms):
                continue
            roles, strength = self._kind(kind).judge("", attribute, "")
            names = roles == Role.AGREES
            # Unlabelled amounts are named only by a word for what they usually are, and not by "shipping cost".
            if is_default and all(term.traits & (MEASURE | RESTATES | WHOLE) for term in terms):
                names |= (roles == Role.UNLABELLED) & (kind != counting.KIND)
            # "5% salary increase" has the word, but a salary is money.
            named[places] = strength * names * (1 if not homes or kind in homes or kind == counting.KIND else 0.3)
        named.flags.writeable = False
        return named


def _home_kinds(attribute: str, kinds: dict[str, NDArray[np.intp]]) -> set[str]:
    """The kinds in which the attribute's last word is a measure."""
    return {
        kind
        for kind in kinds
        if (terms := terms_of(attribute, plain_kind(kind))) and terms[-1].traits & (MEASURE | RESTATES)
    }
