"""Filters and orders on quantities as scripts, since a fact's standing depends on the rest of its document's facts.

A script names each label and each leaf once, however often the filter repeats them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from numseek.engine.backends.filters import AllOf, AnyOf, ByValue, Filter, HasQuantity, Not, Order
from numseek.engine.backends.link import Link
from numseek.engine.backends.opensearch import scripts
from numseek.engine.backends.opensearch.client import Json
from numseek.engine.backends.opensearch.documents import finite, term_code, token
from numseek.engine.backends.protocol import Array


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
    that many of its parts do.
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
    return {"script": {"script": scripts.formula(steps=steps, **_parameters(leaves, label_tokens))}}


def as_sort(order: Order, label_tokens: Sequence[str]) -> Json:
    """The sort that puts documents in the order of their foremost facts. Each must have one."""
    if isinstance(order, ByValue):
        keys = {"scale": float(order.scale), "shift": float(order.shift)}
    else:
        keys = {"low": finite(order.low), "high": finite(order.high), "step": float(order.step or 0)}
    script = scripts.foremost(order=keys, **_parameters([order.facts], label_tokens))
    return {"_script": {"type": "number", "script": script, "order": "asc"}}


def _parameters(leaves: list[HasQuantity], label_tokens: Sequence[str]) -> Json:
    """Labels that the same leaves test, and that every link scores alike, share a class."""
    sets = {labels: row for row, labels in enumerate(dict.fromkeys(leaf.labels for leaf in leaves))}
    links = list(dict.fromkeys(leaf.link for leaf in leaves if leaf.link))
    masks = np.array([labels.mask for labels in (*sets, *(link.labels for link in links))])
    used = np.flatnonzero(masks.any(axis=0))
    traits = np.column_stack([masks[:, used].T, *(_label_traits(link, used) for link in links)])
    _, examples, classes = np.unique(traits, axis=0, return_index=True, return_inverse=True)
    tests = masks[[sets[leaf.labels] for leaf in leaves]][:, used[examples]].T
    return {
        "leaves": [
            [
                *(finite(leaf.first_min), finite(leaf.first_max), finite(leaf.last_min), leaf.open),
                *(links.index(leaf.link) if leaf.link else -1, leaf.standing.value),
            ]
            for leaf in leaves
        ],
        "classes": _table(
            {label_tokens[label]: own for label, own in zip(used.tolist(), classes.ravel().tolist(), strict=True)}
        ),
        "tested": [np.flatnonzero(row).tolist() for row in tests],
        "links": [_link(link, used[examples]) for link in links],
    }


def _label_traits(link: Link, labels: Array) -> Array:
    """For each label, its score and its least and greatest usual size."""
    sizes = np.tile([0.0, np.inf], (len(labels), 1)) if link.sizes is None else link.sizes[labels]
    return np.column_stack([link.scores[labels], sizes])


def _link(link: Link, examples: Array) -> Json:
    """`examples` has a label of each class."""
    traits = zip(link.labels.mask[examples].tolist(), _label_traits(link, examples).tolist(), strict=True)
    return {
        "classes": [[int(score), low, finite(high)] if compared else None for compared, (score, low, high) in traits],
        "words": _table({token(term_code(word)): scores.tolist() for word, scores in link.words.items()}),
        "odd_size": link.odd_size,
        "tie": link.tie,
        "doubt": link.doubt,
    }


def _table(entries: Json) -> Json:
    """Entries by their keys' tokens, with a sieve of 256 digits that turns most other keys away by their last byte."""
    sieve = bytearray(b"0" * 256)
    for key in entries:
        sieve[int(key[-2:], 16)] = ord("1")
    return entries | {"sieve": sieve.decode()}


def _parts(node: Filter) -> tuple[Filter, ...]:
    return (node.part,) if isinstance(node, Not) else node.parts if isinstance(node, AllOf | AnyOf) else ()
