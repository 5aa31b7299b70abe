"""Makes sure that an encoder is the one that built an index, and that an index cannot choose code to run."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.analysis import Embedded, passage_texts
from numseek.indexer.encoders import minilm
from numseek.indexer.encoders.loading import CheckedEncoder, load_encoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header

_SAME_COSINE = 0.96  # a quantised or half-precision copy of a model passes, and another model is far below


class IndexEncoder:
    """The encoder of one index: the caller's `own`, or else the one that the header names. `scan` reads the index."""

    def __init__(
        self,
        own: CheckedEncoder | None,
        device: str | None,
        location: str,
        scan: Callable[[], Iterator[list[Embedded]]],
    ) -> None:
        self._own, self._device, self._location, self._scan = own, device, location, scan
        self._loaded: dict[tuple[str, str], CheckedEncoder] = {}
        self._confirmed: set[tuple[CheckedEncoder, str]] = set()

    def for_new_index(self) -> CheckedEncoder:
        """The caller's, or the default."""
        return self._own or load_encoder(None, self._device)

    def matched(self, stored: Header) -> Header:
        """The header to work with. Raises if the caller's encoder has another name."""
        if self._own is None or minilm.full_model(self._own.name) == minilm.full_model(stored.encoder):
            return stored
        if not (_is_folder(self._own.name) and _is_folder(stored.encoder)):
            raise NumseekError(
                f"the index {self._location} was built with the encoder {stored.encoder}, not {self._own.name}. "
                "Open it with its own, or build a new index."
            )
        moved = replace(stored, encoder=self._own.name)  # the next change records where to
        self.confirmed(moved)
        return moved

    def of(self, header: Header) -> CheckedEncoder:
        """The encoder, not yet confirmed."""
        key = header.encoder, header.passage_prompt
        if key not in self._loaded:
            if self._own is None and not header.loadable:
                raise NumseekError(
                    f"the index {self._location} was built with your own encoder, {header.encoder}. "
                    "Pass it: Index(path, encoder=...)."
                )
            if self._own is None:
                _require_loadable(header.encoder, self._location)
            encoder = self._own or load_encoder(header.encoder, self._device)
            self._loaded[key] = encoder.prompted(header.passage_prompt)
        return self._loaded[key]

    def confirmed(self, header: Header) -> CheckedEncoder:
        """The encoder, once it is known to give the stored vectors. A name and a revision mostly leave no doubt."""
        encoder = self.of(header)
        if (encoder, header.encoder_revision) not in self._confirmed:
            revised = _is_revised(header, encoder.fetched_revision())
            doubted = revised or is_ambiguous(encoder.name)
            if doubted and (batch := next(self._scan(), None)) and not _gives_first(encoder, batch):
                remedy = "run `numseek reread` to embed it again" if revised else "build a new index"
                raise NumseekError(
                    f"the index {self._location} was built with another encoder than this {encoder.name}"
                    f"{f' (revision {encoder.revision})' * revised}, which does not give its stored vectors of "
                    f"{batch[0].vectors.shape[1]} dimensions. Open it with its own, or {remedy}."
                )
            self._confirmed.add((encoder, header.encoder_revision))
        return encoder

    def recorded(self, header: Header) -> Header:
        """The header for a change that may embed, with the encoder as it is now."""
        encoder = self.of(header)
        if not header.dimensions:
            return replace(header, encoder_revision=encoder.fetched_revision(), passage_prompt=encoder.passage_prompt)
        if encoder.revision in ("", header.encoder_revision):
            return header
        return replace(header, encoder_revision=self.confirmed(header).revision)

    def revised(self, header: Header) -> CheckedEncoder | None:
        """The encoder, if it is at hand and is not the revision that made the vectors."""
        try:
            encoder = self.of(header)
        except NumseekError:
            return None
        return encoder if _is_revised(header, encoder.revision) else None


def is_ambiguous(name: str) -> bool:
    """Whether other models may have this name: a folder's content can change, and a single word is often a class's."""
    return name.isidentifier() or _is_folder(name)


def gives(encoder: CheckedEncoder, text: str, vector: NDArray[np.float32]) -> bool:
    """Whether the encoder embeds a text as it was embedded before."""
    (fresh,) = encoder.encode([text])
    return fresh.shape == vector.shape and float(np.square(fresh - vector).sum()) <= 2 * (1 - _SAME_COSINE)


def embedded_by(encoder: CheckedEncoder, stored: Iterable[list[Embedded]]) -> Iterator[list[Embedded]]:
    """The batches with this encoder's vectors. Each is tried first, since a cluster keeps an interrupted run's."""
    for batch in stored:
        if not _gives_first(encoder, batch):
            vectors = encoder.encode([text for item in batch for text in passage_texts(item.document, item.spans)])
            parts = np.split(vectors, np.cumsum([len(item.spans) for item in batch])[:-1])
            batch = [item._replace(vectors=own) for item, own in zip(batch, parts, strict=True)]
        yield batch


def _gives_first(encoder: CheckedEncoder, batch: list[Embedded]) -> bool:
    return all(gives(encoder, passage_texts(item.document, item.spans[:1])[0], item.vectors[0]) for item in batch[:1])


def _is_revised(header: Header, revision: str) -> bool:
    """An index that recorded no revision trusts a name that pins a model down."""
    return revision not in ("", header.encoder_revision) and bool(
        header.encoder_revision or is_ambiguous(header.encoder)
    )


def _is_folder(name: str) -> bool:
    """Whether an encoder's recorded name is a model folder, which is always recorded by its full path."""
    return Path(name).is_absolute()


def _require_loadable(name: str, location: str) -> None:
    """Refuse to load, on an index's word alone, a model folder that may have come with that index.

    numseek records a folder by its resolved path, and never builds an index around one.
    """
    if name in minilm.NAMES or not os.path.isdir(name):  # noqa: PTH112  unlike Path's, it never raises
        return
    folder = Path(name).resolve()
    if str(folder) != name or folder.is_relative_to(Path(location).expanduser().resolve()):
        raise NumseekError(
            f"the index {location} names the model folder {name}, which may have come with it. "
            "If you trust that folder, pass it: Index(path, encoder=FOLDER)."
        )
