"""What an index records about how it was built."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from numseek.indexer.encoders.minilm import full_model
from numseek.indexer.errors import NumseekError
from numseek.indexer.extraction import EXTRACTOR_VERSION
from numseek.indexer.settings import Settings
from numseek.indexer.terms import stemmer_name

_AND = " and "


class StaleIndexWarning(UserWarning):
    """An index works, but less well than it will after `reread`."""


@dataclass(frozen=True, kw_only=True)
class Header:
    """Vectors and quantities can be compared only with ones that were made the same way.

    `loadable` says whether `encoder` is a model that numseek can load by that name. `dimensions` is 0 until the first
    passage is stored. `extractor_version` is that of the oldest quantities in the index. `stemmers` names each
    stemmer that made its terms. `encoder_revision` and `passage_prompt` are the encoder's, as it made the vectors. An
    index that recorded no stemmer or no revision has "" there.
    """

    settings: Settings
    encoder: str
    loadable: bool
    dimensions: int
    extractor_version: int
    stemmers: str = ""
    encoder_revision: str = ""
    passage_prompt: str = ""

    def read_afresh(self) -> Self:
        """This header once every document has been read by this numseek."""
        return replace(self, extractor_version=EXTRACTOR_VERSION, stemmers=stemmer_name())

    def added_to(self) -> Self:
        """This header once the installed stemmer has made some of the terms."""
        stemmers = _AND.join(sorted({*self.stemmers.split(_AND), stemmer_name()}))
        return replace(self, stemmers=stemmers) if self.stemmers else self

    def stemmer_problem(self) -> str | None:
        """What to tell the user, if queries are not stemmed as the stored terms were."""
        if self.stemmers in ("", stemmer_name()):
            return None
        return (
            f"was built with {self.stemmers}, and {stemmer_name()} is installed, so searches may miss some words. "
            "To mend that, run `numseek reread` or Index.reread()."
        )

    def require_vectors_of(self, source: "Header") -> None:
        """Refuse to take in vectors that were made another way."""
        if full_model(self.encoder) != full_model(source.encoder):
            raise NumseekError(f"the target was built with {self.encoder}, and the source with {source.encoder}")
        if self.passage_prompt != source.passage_prompt:
            raise NumseekError("only one of the two indexes was built with its model's prompt. Copy to a new index.")
        if len({self.encoder_revision, source.encoder_revision} - {""}) > 1:
            raise NumseekError(f"the two indexes have different revisions of {self.encoder}. Reread them first.")

    def to_dict(self) -> dict[str, Any]:
        """This header as JSON values."""
        return {item.name: getattr(self, item.name) for item in fields(self)} | {"settings": self.settings.to_dict()}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        values = values | {"settings": Settings.from_dict(values["settings"])}
        header = cls(**values)
        for item in fields(header):
            if type(getattr(header, item.name)) is not item.type:
                raise TypeError(f"{item.name} has the wrong type")
        return header
