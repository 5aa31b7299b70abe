"""`NEKG`: a number embedding learnt from a knowledge graph, for use in any model."""

import math
import os
import zipfile
import zlib
from numbers import Integral, Real
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numseek.indexer.errors import NumseekError, require
from numseek.indexer.nekg.interpolation import Interpolator

Scale = Literal["linear", "log"]
Form = Literal["path", "paper"]

SHIPPED_TABLE = Path(__file__).parent / "data" / "path32.npz"
_FILE_FORMAT = 1
# Dimensions and epochs.
_DEFAULTS = {"path": (32, 600), "paper": (100, 200)}


class NEKG:
    """Embeds the numbers from `low` to `high`. Get one from `NEKG.pretrained`, `NEKG.train` or `NEKG.load`.

    Evenly spaced numbers are entities, each linked to the next by `isLessThan` and embedded by TransE. Any other
    number is interpolated between its two neighbours.

    >>> NEKG.pretrained(0, 1000).embed([3, 3.5, 900]).shape
    (3, 32)
    """

    def __init__(
        self, table: ArrayLike, relation: ArrayLike, low: float, high: float, *, scale: Scale = "linear"
    ) -> None:
        """Wrap vectors trained elsewhere: `table` has a row for each entity, evenly spaced on `scale`."""
        self._low, self._high, self._scale = low, high, scale
        start, stop = _ends(low, high, scale)
        self._table, self._relation = _frozen(table, "table"), _frozen(relation, "relation")
        if self._table.ndim != 2 or len(self._table) < 2 or self._relation.shape != self._table.shape[1:]:
            raise NumseekError(
                "an NEKG needs a table of two or more rows and a relation as long as one row, "
                f"not shapes {self._table.shape} and {self._relation.shape}"
            )
        self._interpolate = Interpolator(self._table, start, stop)

    @classmethod
    def pretrained(cls, low: float, high: float, *, scale: Scale = "linear") -> Self:
        """The shipped 32-dimension path-trained table, laid over a range. Needs no torch.

        The graph is the same for every range, so this is as good as training on that range.
        """
        shipped = cls.load(SHIPPED_TABLE)
        return cls(shipped.table, shipped.relation, low, high, scale=scale)

    @classmethod
    def train(
        cls,
        low: float,
        high: float,
        *,
        scale: Scale = "linear",
        form: Form = "path",
        entities: int = 100,
        dimensions: int | None = None,
        epochs: int | None = None,
        seed: int = 0,
    ) -> Self:
        """Train an embedding, in a second or two. Needs torch, from the `models` extra.

        In the "path" form (by default 32 dimensions, 600 epochs), distance and order hold over the whole range.
        The "paper" form (100 dimensions, 200 epochs) is the published one, and learns only which numbers are close.
        On the "log" scale equal ratios are equally far apart; if `low` is not positive, it is sign(x)·log(1 + |x|).
        """
        _ends(low, high, scale)
        if form not in tuple(_DEFAULTS):
            raise NumseekError(f'form must be "path" or "paper", not {form!r}')
        sizes = (
            _whole("entities", entities, 2, 100_000),
            _whole("dimensions", _DEFAULTS[form][0] if dimensions is None else dimensions, 2, 65_536),
            _whole("epochs", _DEFAULTS[form][1] if epochs is None else epochs, 1, 10**9),
            _whole("seed", seed, 0, 2**63 - 1),
        )
        require("torch", "models")
        from numseek.indexer.nekg import transe

        table, relation = (transe.train_paths if form == "path" else transe.train_chain)(*sizes)
        return cls(table, relation, low, high, scale=scale)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote. It holds plain arrays, so loading runs no code."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                if (found := int(arrays["format"])) != _FILE_FORMAT:
                    raise NumseekError(f"it has format {found}, and this numseek reads format {_FILE_FORMAT}")
                low, high = arrays["range"].tolist()
                return cls(arrays["table"], arrays["relation"], low, high, scale=arrays["scale"].item())
        except OSError as error:
            raise NumseekError(f"cannot load an NEKG from {path}: {error.strerror or error}") from error
        except NumseekError as error:
            raise NumseekError(f"cannot load an NEKG from {path}: {error}") from error
        except (ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise NumseekError(
                f"cannot load an NEKG from {path}: it is damaged, or NEKG.save did not write it"
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a NumPy .npz file at exactly this path. A failure leaves an earlier file there as it was."""
        scratch = Path(f"{os.fspath(path)}.{os.getpid()}.tmp")
        try:
            file = scratch.open("wb")
            try:
                with file:
                    np.savez(
                        file,
                        format=_FILE_FORMAT,
                        table=self.table,
                        relation=self.relation,
                        range=[self.low, self.high],
                        scale=self.scale,
                    )
                scratch.replace(path)
            finally:
                scratch.unlink(missing_ok=True)
        except OSError as error:
            raise NumseekError(f"cannot save the NEKG to {path}: {error.strerror or error}") from error

    def embed(self, values: ArrayLike) -> NDArray[np.float32]:
        """Vectors for a number or an array of any shape, along a new last axis.

        A number outside the range gets the nearer end's vector. NaN is an error.
        """
        numbers = _floats(values, "values")
        if np.isnan(numbers).any():
            raise NumseekError("cannot embed NaN or None: fill in or drop missing values first")
        inside = np.clip(numbers.ravel(), self.low, self.high)
        return self._interpolate(_positions(inside, self.low, self.scale)).reshape(*numbers.shape, self.dimensions)

    @property
    def low(self) -> float:
        """The first entity's value."""
        return float(self._low)

    @property
    def high(self) -> float:
        """The last entity's value."""
        return float(self._high)

    @property
    def scale(self) -> Scale:
        """The scale on which the entities are evenly spaced."""
        return self._scale

    @property
    def dimensions(self) -> int:
        """The length of a vector."""
        return len(self._relation)

    @property
    def table(self) -> NDArray[np.float32]:
        """The entities' vectors, one a row, from `low` to `high`. Read-only."""
        return self._table

    @property
    def relation(self) -> NDArray[np.float32]:
        """The vector of `isLessThan`. In the path form, `(embed(b) - embed(a)) @ relation` has the sign of b − a."""
        return self._relation

    def __repr__(self) -> str:
        return f"<NEKG {self.low:g} to {self.high:g}, {self.scale}, {len(self.table)} entities × {self.dimensions}>"


def _positions(values: NDArray[np.float64], low: float, scale: Scale) -> NDArray[np.float64]:
    if scale == "linear":
        return values
    return np.log(values) if low > 0 else np.copysign(np.log1p(np.abs(values)), values)


def _ends(low: float, high: float, scale: Scale) -> tuple[float, float]:
    """Check a range, and return where its ends lie on the scale."""
    if scale not in ("linear", "log"):
        raise NumseekError(f'scale must be "linear" or "log", not {scale!r}')
    if isinstance(low, Real) and isinstance(high, Real) and low < high:
        start, stop = _positions(_floats([low, high], "low and high"), low, scale).tolist()
        if 0 < stop - start < math.inf:
            return start, stop
    raise NumseekError(f"low and high must be finite numbers with low < high, not {low!r} and {high!r}")


def _floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError("found text" if array.dtype.kind in "SU" else f"found {array.dtype.name}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise NumseekError(f"{name} must be real numbers: {error}") from error


def _frozen(values: ArrayLike, name: str) -> NDArray[np.float32]:
    array = _floats(values, name).astype(np.float32)
    if not np.isfinite(array).all():
        raise NumseekError(f"{name} must hold only finite numbers")
    array.flags.writeable = False
    return array


def _whole(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise NumseekError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return int(value)
