"""A filter on quantities as one script clause, for those that would pass a cluster's limit of 1,024 clauses.

The script visits every document, but it names each label and each leaf once, however often the filter repeats them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from numseek.engine.backends.filters import AllOf, AnyOf, Filter, HasQuantity, Not
from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import finite


def leaves_of(filter_: Filter) -> Iterator[Filter]:
    """Every leaf, as often as it occurs."""
    if isinstance(filter_, AllOf | AnyOf | Not):
        for part in _parts(filter_):
            yield from leaves_of(part)
    else:
        yield filter_


def as_script(filter_: Filter, label_tokens: Sequence[str]) -> Json | None:
    """The query, or None unless the filter is about quantities alone.

    Leaves and then steps are numbered, and the last is the answer. A step is [least, most, parts...], and holds if
    that many of its parts do. Labels that the same leaves test share a class.
    """
    distinct = dict.fromkeys(leaves_of(filter_))
    leaves = [leaf for leaf in distinct if isinstance(leaf, HasQuantity)]
    if not leaves or len(leaves) < len(distinct):
        return None
    numbers: dict[Filter, int] = {leaf: number for number, leaf in enumerate(leaves)}
    steps: list[list[int]] = []

    def number_of(node: Filter) -> int:
        if node not in numbers:
            parts = list(map(number_of, _parts(node)))
            least = len(parts) if isinstance(node, AllOf) else int(isinstance(node, AnyOf))
            steps.append([least, 0 if isinstance(node, Not) else len(parts), *parts])
            numbers[node] = len(numbers)
        return numbers[node]

    number_of(filter_)
    sets = {labels: row for row, labels in enumerate(dict.fromkeys(leaf.labels for leaf in leaves))}
    members = np.array([labels.mask for labels in sets])
    used = np.flatnonzero(members.any(axis=0))
    patterns, classes = np.unique(members[:, used].T, axis=0, return_inverse=True)
    tests = patterns[:, [sets[leaf.labels] for leaf in leaves]]
    script = scripts.formula(
        leaves=[[finite(leaf.first_min), finite(leaf.first_max), finite(leaf.last_min), leaf.open] for leaf in leaves],
        steps=steps,
        classes={label_tokens[label]: own for label, own in zip(used.tolist(), classes.ravel().tolist(), strict=True)},
        tested=[np.flatnonzero(row).tolist() for row in tests],
    )
    return {"script": {"script": script}}


def _parts(node: Filter) -> tuple[Filter, ...]:
    return (node.part,) if isinstance(node, Not) else node.parts if isinstance(node, AllOf | AnyOf) else ()
