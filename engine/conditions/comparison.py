"""What a condition or a sort needs of an index's labels, and how they stand to it."""

from dataclasses import dataclass
from typing import NamedTuple

from numseek.engine.backends.link import Array, LabelSet, Link
from numseek.engine.conditions.conversion import Conversion, Side
from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.scorer import Scorer
from numseek.indexer.reading.quantities.units import Unit


class Need(NamedTuple):
    """A condition or a sort, without its numbers. `unit_stated` is False if the unit was found for it.

    For a ratio, `side` is the amount alone, and `basis` what it is per.
    """

    side: Side
    ask: Ask
    unit_stated: bool = True
    basis: Unit | None = None


class Way(NamedTuple):
    """Labels of one kind that convert alike. `loose` ones are not quite what was asked, and never decide.

    `divided` ones are first divided by another fact. `merit` names a feature that they all have.
    """

    kind: str
    conversions: tuple[Conversion, ...]
    loose: bool
    divided: bool = False
    merit: str = ""


class Route(NamedTuple):
    """A conversion, and the labels that take it."""

    conversion: Conversion
    labels: LabelSet


@dataclass(frozen=True)
class Comparison:
    """How the labels of the snapshot stand to a need.

    A label takes the route `first_routes[label]`, or one of the next two if its value reaches `edges[label]`.
    `is_labelled` says whether any label has the measure that was asked for.
    """

    need: Need
    scorer: Scorer
    first_routes: Array
    edges: Array | None
    routes: list[Route]
    is_labelled: bool

    @property
    def link(self) -> Link:
        """Which of a document's facts decide."""
        return self.scorer.link

    def routes_of(self, labels: Array, values: Array) -> Array:
        """The route of each fact."""
        routes: Array = self.first_routes.take(labels)
        return routes if self.edges is None else routes + (values[:, None] >= self.edges[labels]).sum(axis=1)
