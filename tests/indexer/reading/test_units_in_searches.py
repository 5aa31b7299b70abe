"""Units, as a query and a document must both read them for the right one to be met."""

import pytest

import numseek


@pytest.mark.parametrize(
    ("query", "meets", "fails"),
    [
        ("on-resistance under 10 mΩ", "On-resistance 8 mΩ.", "On-resistance 0.75 Ω."),
        ("battery with energy over 1 kWh", "Grid battery, energy 12 MWh.", "Battery cell, energy 3400 mWh."),
        ("farm of at most 1 square mile", "Farm of 640 acres.", "Farm of 641 acres."),
        ("platelet count below 50,000/µL", "Platelet count 30x109/L.", "Platelet count 150x109/L."),
        ("CD4 count over 0.3 x 10^9/L", "CD4 count 520 cells/mm3.", "CD4 count 180 cells/µL."),
        ("longer than 300 m", "The seedbed is 350 m long.", "Seedling density was 400 m−2."),
        ("total time under 45 minutes", "Total time: PT25M", "Total time: PT3H10M"),
        ("salary over $90,000 a year", "Salary $3,500 biweekly.", "Salary $3,400 biweekly."),
        ("salary over $90,000 a year", "Salary $3,760 semi-monthly.", "Salary $3,740 semi-monthly."),
        ("more than 2 cups of milk", "Pour in 2 cups plus 3 tablespoons of milk.", "Pour in 2 cups of milk."),
    ],
)
def test_only_the_right_document_is_satisfied(query, meets, fails):
    hits = numseek.rerank(query, [fails, meets])
    assert [hit.text for hit in hits if hit.satisfied] == [meets]


def test_a_sum_restated_in_another_currency_has_the_same_attribute():
    found = numseek.extract("Revenue was €5m (US$5.4m) and profit €1m (about $1.1m).")
    assert [(quantity.unit, quantity.attribute) for quantity in found] == [
        ("EUR", "revenue"),
        ("USD", "revenue"),
        ("EUR", "profit"),
        ("USD", "profit"),
    ]
