"""The entries of an index's attribute vocabulary."""

from typing import NamedTuple


class Label(NamedTuple):
    """Everything about a quantity but its value and place. A missing unit or attribute is the empty string."""

    kind: str
    unit: str
    attribute: str
