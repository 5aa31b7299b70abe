import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numseek.indexer.nekg.embedding import NEKG
from numseek.indexer.nekg.scales import DIMENSIONS, TABLE_VERSION, ahead, embed, gap

MAGNITUDES = np.exp(np.arange(np.log(1e-18), np.log(1e24), 0.001))


def test_version_names_the_shipped_table():
    # Stored indexes hold vectors from this table: a new table needs a new version.
    checksum = hashlib.sha256(NEKG.pretrained(0, 1).table.tobytes()).hexdigest()[:16]
    assert (TABLE_VERSION, checksum) == (1, "008c7db5da9d6fe2")


@pytest.mark.parametrize(
    ("kind", "target", "value", "expected"),
    [
        ("mass", 1e-6, 1e-6 * np.e, 1),
        ("money", 1e12, 1e12 / np.e**2, -2),
        ("percent", -5, -5 * np.e, -1),
        ("year", 1990, 2015, 2.5),
        ("year", 100, -50, -15),
        ("temperature", 300, 290, -1),
    ],
)
def test_a_unit_is_a_factor_of_e_or_ten_years_or_kelvin(kind, target, value, expected):
    vectors = embed(kind, np.array([target, value]))
    assert gap(vectors, vectors[0]) == pytest.approx([0, abs(expected)], abs=1e-4)
    assert ahead(vectors, vectors[0]) == pytest.approx([0, expected], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("length", np.concatenate([-MAGNITUDES[::-1], [0], MAGNITUDES])),
        ("temperature", MAGNITUDES[MAGNITUDES > 1]),
        ("year", np.concatenate([-MAGNITUDES[MAGNITUDES > 5000][::-1], np.arange(-4999.0, 10_000)])),
    ],
)
def test_steps_of_a_thousandth_keep_their_order_on_each_side_of_a_target(kind, values):
    vectors = embed(kind, values)
    for at in np.linspace(0, len(values) - 1, 7).astype(int):
        gaps = gap(vectors, vectors[at])
        assert gaps[at] == 0
        for side in gaps[at:], gaps[at::-1]:
            # Far out, the least step is one or two of float32's last digits, whose rounding varies by processor.
            rounding = np.where(side > 250, 2 * np.spacing(side), 0)
            assert (np.diff(side) > -rounding[1:]).all()
        assert np.array_equal(np.sign(ahead(vectors, vectors[at])), np.sign(values - values[at]))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.sampled_from(["money", "year", "temperature"]), st.lists(st.floats(), max_size=8))
def test_any_float_gets_a_finite_vector_whatever_its_batch(kind, values):
    array = np.array(values, dtype=np.float64)
    vectors = embed(kind, array)
    assert (vectors.shape, vectors.dtype) == ((len(values), DIMENSIONS), np.float32)
    assert np.isfinite(vectors).all()
    assert np.array_equal(array, values, equal_nan=True)
    for value, vector in zip(values, vectors, strict=True):
        assert np.array_equal(embed(kind, np.array([value]))[0], vector)
