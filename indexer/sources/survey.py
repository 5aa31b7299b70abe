"""What a file's columns were taken for, told from a sample of its records."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.columns import cell_quantities, field_quantities
from numseek.indexer.records.dates import date_quantities
from numseek.indexer.records.meanings import is_ignored, meaning_of
from numseek.indexer.records.prices import is_selling_price, names_selling_price
from numseek.indexer.records.text_fields import Part, part_of
from numseek.indexer.records.values import leaves
from numseek.indexer.settings import Settings
from numseek.indexer.sources.records import Mapped

_FIRST_RECORDS = 200
_MOST_RECORDS = 400  # A later record is looked at if it fills a column that none before it did.


@dataclass
class Columns:
    """The columns of a file by their use.

    Attributes:
        price: Those that gave a record the price that it sells for.
        measures: Each other column of numbers or dates, with what it was read as: "weight in kg".
        ignored: Those that `Settings.fields` has ignored.
        other: The rest, apart from the id and the text. They are stored, and no number is read from them.
    """

    title: list[str] = field(default_factory=list)
    category: list[str] = field(default_factory=list)
    price: list[str] = field(default_factory=list)
    measures: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    other: list[str] = field(default_factory=list)


class Survey:
    """Is shown the records of one file."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._records = 0
        self._known: set[str] = set()
        self._filled: Counter[str] = Counter()
        self._titles: dict[str, None] = {}
        self._texts: dict[str | None, None] = {}
        self._readings: dict[str, Counter[str]] = defaultdict(Counter)
        self._prices: dict[str, None] = {}
        self._unread_prices: dict[str, list[str]] = defaultdict(list)
        self.names: set[str] = set()  # of all its fields, also the nested and the empty ones

    def look_at(self, mapped: Mapped) -> None:
        """Take a record into account."""
        fields, settings = mapped.document.fields, self._settings
        filled = {name for name, value in fields.items() if value not in (None, "")}
        if settings.fields:
            self.names.update(fields, mapped.text_fields, (name for name, _ in leaves(fields)))
        if self._records >= (_FIRST_RECORDS if filled <= self._known else _MOST_RECORDS):
            return
        self._records += 1
        self._known |= filled
        self._titles |= dict.fromkeys(mapped.title_fields)
        self._texts |= dict.fromkeys([mapped.id_field, *mapped.text_fields])
        values = {name: value for name, value in leaves(fields) if value != ""}
        self._filled.update(values.keys())
        found = [*field_quantities(fields, settings, mapped.document.text), *date_quantities(fields, settings)]
        for quantity in found:
            if (name := quantity.field or "") in values and is_selling_price(quantity):
                self._prices[name] = None
            self._readings[name][self._described(quantity)] += 1
        cells = cell_quantities(fields, settings, mapped.document.text)
        for quantity in cells:  # the upper end of a range, or a sale price that isn't set
            self._readings[quantity.field or ""].setdefault(self._described(quantity), 0)
        sums = {quantity.field for quantity in cells if quantity.kind == "money"}
        for name, value in values.items():
            is_unread = isinstance(value, str) and name not in sums and value.strip("0., ")
            if is_unread and names_selling_price(meaning_of(name, settings) or name, settings):
                self._unread_prices[name].append(value)

    def columns(self) -> Columns:
        """The columns that hold something."""
        columns = Columns(title=list(self._titles), price=list(self._prices))
        for name in self._filled:
            if is_ignored(name, self._settings):
                columns.ignored.append(name)
            elif name in self._texts and part_of(name, self._settings) is Part.CATEGORY:
                columns.category.append(name)
            elif name in self._readings and name not in self._prices and name not in self._texts:
                columns.measures[name] = self._readings[name].most_common(1)[0][0]
            elif name not in self._prices and name not in self._texts:
                columns.other.append(name)
        return columns

    def warnings(self) -> list[str]:
        """One for each column of prices that mostly holds none."""
        return [
            f"warning: the column {name!r} seems to hold prices, but values such as {values[0][:40]!r} can't be read "
            "as one. Those records meet no budget"
            for name, values in self._unread_prices.items()
            if 2 * len(values) >= self._filled[name]
        ]

    def _described(self, quantity: Quantity) -> str:
        if quantity.kind in DATE_KINDS:
            return quantity.kind
        name = quantity.attribute or quantity.kind
        unit = f" in {resolve(quantity.unit, self._settings).symbol}" if quantity.unit else ""
        return f"{name}{unit}{f', {quantity.status}' if quantity.status else ''}"
