import subprocess
import sys

import pint
import pytest
from reading_support import scan

from numseek.indexer.reading.quantities.table import LISTED, PREFIXED, ROWS
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.settings import Settings

# Pint lacks these, or takes them for logarithms.
BEYOND_PINT = {"quintal", "decade", "ppb", "ppt", "decibel", "decibelmilliwatt", "milliequivalent"}
BEYOND_PINT |= {"international_unit", "milli_international_unit", "micro_international_unit"}
BEYOND_PINT |= {"milliosmole", "turbidity_unit"}
# Pint builds these on the survey foot, and has gauss only in Gaussian units.
BEYOND_PINT |= {"acre", "acre_foot", "furlong", "fathom"} | {name for name in ROWS if name.endswith("gauss")}


def in_base(value, unit, settings=None):
    found = resolve(unit, settings or Settings())
    return value * found.factor + found.offset


def test_the_table_agrees_with_pint():
    registry, first_of_kind = pint.UnitRegistry(), {}
    for name, kind, *_ in ROWS.values():
        if name not in BEYOND_PINT:
            other = first_of_kind.setdefault(kind, name)
            converted = registry.Quantity(7.0, name).to(other).magnitude
            assert in_base(7, name) == pytest.approx(in_base(converted, other), rel=1e-12), name


def prefixed_symbols():
    """Every prefixed symbol that Pint knows, as Pint reads it. Pint's `a` is the year, and its G a Gaussian unit."""
    registry = pint.UnitRegistry()
    for row in PREFIXED.values():
        for symbol in filter(None, row.exact.split(",")):
            if symbol.isalpha() and symbol in registry and registry.get_name(symbol) == row.name:
                yield symbol, registry.get_name(symbol)


@pytest.mark.parametrize("query", [False, True])
def test_prefixed_symbols_are_read_with_their_case_as_pint_reads_them(query):
    # These mean something commoner unless their context says otherwise.
    need_context = {"fl", "pm", "pg", "Pg", "MN", "Ga"}
    symbols = dict(prefixed_symbols())
    assert len(symbols) > 250
    read = {symbol: [mention.unit for mention in scan(f"it is 37 {symbol}.", query=query)] for symbol in symbols}
    assert {symbol for symbol, name in symbols.items() if read[symbol] != [name]} == need_context


def test_no_prefixed_symbol_is_another_unit_in_pint():
    registry = pint.UnitRegistry()
    for row in PREFIXED.values():
        is_split_otherwise = row.kind == "torque" or row.symbol == "mcd"  # to Pint, a count of yarn and a microday
        if row.exact and not is_split_otherwise and row.name not in BEYOND_PINT and row.symbol in registry:
            assert registry.Quantity(1, row.symbol).to(row.name).magnitude == pytest.approx(1), row.symbol


def test_every_prefix_is_read_in_words():
    assert LISTED.keys().isdisjoint(PREFIXED)
    for row in PREFIXED.values():
        word = row.any_case.split(",")[0]
        assert [mention.unit for mention in scan(f"it is 37 {word}.")] == [row.name]


def test_every_symbol_reads_back_as_a_unit_of_its_kind():
    shared_letters = {"B", "C", "F", "T", "M", "S", "H", "pc", "kt", "ct", "st", "oz t", "imp pt", "100 km"}
    for name, kind, _, _, _, symbol, *_ in ROWS.values():
        if symbol not in shared_letters:
            assert resolve(read_unit(symbol)).kind == kind, name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((100, "mg/dL"), (1, "g/L")),
        ((1, "mmol/L"), (1, "mM")),
        ((36, "km/h"), (10, "m/s")),
        ((1, "mile / minute"), (60, "mph")),
        ((8, "Mbps"), (1, "MB/s")),
        ((1, "kilowatt_hour / hour"), (1, "kW")),
        ((1, "pound_force / inch ** 2"), (1, "psi")),
        ((212, "°F"), (100, "degree_Celsius")),
        ((491.67, "degree_Rankine"), (0, "°C")),
        ((1, "kg*m/s**2"), (1, "newton")),
        ((25, "bp"), (0.25, "%")),
        ((1, "decade"), (120, "months")),
        ((1, "decameter"), (10, "m")),
        ((150e9, "count / liter"), (150_000, "count / microliter")),
        ((400, "cell / millimeter ** 3"), (400, "count / microliter")),
        ((640, "acre"), (1, "square mile")),
        ((1, "acre_foot"), (43560, "cubic feet")),
        ((8, "furlong"), (880, "fathom")),
        ((1, "fathom"), (6, "ft")),
        ((10, "kG"), (1, "tesla")),
        ((1, "mPa·s"), (1, "cP")),
        ((1000, "ppt"), (1, "ppb")),
        ((24, "mg/day"), (1, "mg/h")),
    ],
)
def test_equal_amounts_have_one_kind_and_base_value(one, other):
    assert resolve(one[1]).kind == resolve(other[1]).kind
    assert in_base(*one) == pytest.approx(in_base(*other))


def test_kinds_part_what_pint_takes_as_one():
    assert len({resolve(unit).kind for unit in ("gigabyte", "percent", "degree", "point")}) == 4
    assert len({resolve(unit).kind for unit in ("megabit / second", "rpm", "hertz")}) == 3


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("USD / hour", {"kind": "money", "currency": "USD", "per": "hour", "numerator": "USD", "factor": 1}),
        ("USD / user / month", {"per": "month", "numerator": "USD"}),
        ("penny", {"kind": "money", "currency": "GBP", "factor": 0.01}),
        ("ton / year", {"kind": "mass per time", "per": "year", "numerator": "ton"}),
        ("request / second", {"kind": "count", "per": "second", "numerator": "request"}),
        ("terabyte", {"factor": 1e12, "binary_factor": 1024**4}),
        ("kg", {"name": "kilogram", "system": "metric", "symbol": "kg"}),
        ("knot", {"system": "nautical"}),
        ("bags", {"kind": "count", "name": "bag"}),
        ("bdrm", {"name": "bedroom"}),
        (None, {"kind": "count", "name": None}),
    ],
)
def test_resolve(name, expected):
    assert {key: getattr(resolve(name), key) for key in expected} == expected


@pytest.mark.parametrize("name", ["", "/", " / ", "kg **", "9**9**9", "(((*", "1/0", "a_b", "x" * 10_000])
def test_nonsense_resolves_to_a_count(name):
    assert resolve(name).kind == "count"


@pytest.mark.parametrize(
    ("text", "unit"),
    [("$", "USD"), ("sq ft", "foot ** 2"), ("USD/hour", "USD / hour"), ("%", "percent"), ("KG", "kilogram")],
)
def test_read_unit(text, unit):
    assert read_unit(text) == unit


@pytest.mark.parametrize("text", ["", "colour", "kg of rice", "kg/", "5 kg"])
def test_read_unit_takes_only_a_whole_unit(text):
    assert read_unit(text) is None


def test_own_units_convert():
    settings = Settings(units={"pallet": "48 cubic feet", "truckload": "26 pallets", "ream": "500 sheets"})
    (mention,) = scan("2 truckloads", settings)
    assert mention.kind == "volume"
    assert in_base(2, mention.unit, settings) == pytest.approx(in_base(2 * 26 * 48, "foot ** 3"))
    assert (resolve("ream", settings).numerator, resolve("ream", settings).factor) == ("sheet", 500)


def test_reading_does_not_import_pint():
    text = "9.8 m/s², 5 mg/kg/day, $4 per sq ft, 7 widgets, 3 kg m-3, 40 IU/L, 2 half baths, 3 dm³"
    code = f"import sys, numseek; numseek.extract({text!r}); sys.exit('pint' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
