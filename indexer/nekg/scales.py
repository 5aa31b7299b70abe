"""NEKG vectors for search: each kind of quantity on a scale where closeness means something.

A value becomes a position on its kind's scale, and the shipped table is laid over those positions so that one unit
of position is one unit of L2 distance. A unit is a factor of e, or ten years or kelvin.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.nekg.embedding import NEKG
from numseek.indexer.nekg.interpolation import Interpolator

DIMENSIONS = 32
# Indexes record this. Raise it with any change to the shipped table or to the constants below.
TABLE_VERSION = 1

# Magnitudes below the smallest run linearly through zero, and those above the largest are clamped.
_SMALLEST, _LARGEST = 1e-21, 1e30
# Linear kinds are centred on their everyday values, where float32 is then finest.
_LINEAR_ORIGINS = {"year": 2000.0, "date": 2000.0, "temperature": 273.15}
_LINEAR_UNIT = 10.0
# Further out than this many units, linear scales turn logarithmic, so that stars and ice ages keep their order.
_LINEAR_REACH = 900.0
_TABLE_REACH = 1000.0


def embed(kind: str, values: NDArray[np.float64]) -> NDArray[np.float32]:
    """A vector for each value, given in the kind's base unit. Infinities are clamped, and NaN counts as zero."""
    numbers = np.asarray(values, dtype=np.float64)
    flat = np.minimum(np.maximum(numbers.ravel(), -_LARGEST), _LARGEST)
    flat[np.isnan(flat)] = 0.0
    interpolate, _ = _table()
    return interpolate(_positions(kind, flat)).reshape(*numbers.shape, DIMENSIONS)


def gap(vectors: NDArray[np.float32], target_vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """The L2 distance of each vector from the target: 1.0 is a factor of e, or ten years or kelvin."""
    differences = vectors - target_vector
    distances: NDArray[np.float32] = np.sqrt(np.vecdot(differences, differences))
    return distances


def ahead(vectors: NDArray[np.float32], target_vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far each vector lies from the target along `isLessThan`, in `gap`'s units. Positive means greater."""
    _, direction = _table()
    return (vectors - target_vector) @ direction


def _positions(kind: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
    if kind not in _LINEAR_ORIGINS:
        return np.copysign(np.log1p(np.abs(values) / _SMALLEST), values)
    units = (values - _LINEAR_ORIGINS[kind]) / _LINEAR_UNIT
    near = np.minimum(np.abs(units), _LINEAR_REACH)
    positions: NDArray[np.float64] = np.copysign(near + np.log1p(np.abs(units) - near), units)
    return positions


@cache
def _table() -> tuple[Interpolator, NDArray[np.float32]]:
    """The shipped table in units of position, and the unit vector of its relation."""
    shipped = NEKG.pretrained(-_TABLE_REACH, _TABLE_REACH)
    table = shipped.table.astype(np.float64)
    length = float(np.linalg.norm(shipped.relation))
    stretch = 2 * _TABLE_REACH / (len(table) - 1) / length
    # Only differences matter here, and centring keeps float32's digits for them.
    centred = ((table - table.mean(axis=0)) * stretch).astype(np.float32)
    return Interpolator(centred, -_TABLE_REACH, _TABLE_REACH), (shipped.relation / length).astype(np.float32)
