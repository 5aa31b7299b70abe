"""`Index`: the one object that adds to, searches and maintains an index, wherever it lives."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, Self

from numseek.engine.backends.opening import Location, folder_of, open_backend, stored_batches
from numseek.engine.backends.protocol import Snapshot
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.files import Holdings, Swept, rehomed, sweep
from numseek.engine.info import info_of
from numseek.engine.matching.meanings import WHILE_ENCODING, Meanings
from numseek.engine.memo import Memo
from numseek.engine.query.parser import parse
from numseek.engine.query.plan import Plan
from numseek.engine.search.overview import Overview, overview_of
from numseek.engine.search.request import Mode, Ranges, Sorts, checked_id, checked_settings, plan_of, request_of
from numseek.engine.search.results import Results
from numseek.engine.search.run import Source, no_results, search_all, twice
from numseek.engine.search.similar import similar, unknown_id
from numseek.engine.search.suggestions import checked_typed, suggestions
from numseek.engine.search.where import Where
from numseek.engine.working_header import working_header
from numseek.indexer.changes import Changes
from numseek.indexer.document import Document
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.encoders.protocol import Encoder
from numseek.indexer.errors import NumseekError
from numseek.indexer.header import Header, StaleIndexWarning
from numseek.indexer.identity import IndexEncoder, embedded_by
from numseek.indexer.ingestion import AddReport, batches, ingest, require_dimensions, rewrite, store
from numseek.indexer.origins import Home, with_origins
from numseek.indexer.records.losses import Replacements, refuse_feed
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.sources.records import Patch, to_documents, to_patches
from numseek.indexer.sources.scope import Scope
from numseek.indexer.updates import UpdateReport, Updates, gathered

Progress = Callable[[int], None]

# Opening does not read all of a large file, so the cause of these errors may be damage.
_SIGNS_OF_DAMAGE = IndexError, ValueError, RuntimeError, MemoryError


class Index:
    """A searchable collection of documents. It is safe to share between threads, and sees other processes' commits.

    Args:
        path: A folder, or the http(s) URL of an OpenSearch index.
        create: Whether the first `add` may create the index. If False, it must exist.
        settings: By default the index's own. Those that act only on queries (rates, around, inclusive, synonyms) may
            differ from the stored ones, and are stored by the next change. For the others, see `reread`.
        encoder: A sentence-transformers model name or folder, or your own `Encoder`. By default it is the one that
            built the index, or all-MiniLM-L6-v2 with 8-bit weights for a new one.
        device: Where a named model runs, such as "cuda".
    """

    def __init__(
        self,
        path: Location,
        *,
        create: bool = True,
        settings: Settings | None = None,
        encoder: Location | Encoder | None = None,
        device: str | None = None,
    ) -> None:
        self._settings = checked_settings(settings)
        own = None if encoder is None else load_encoder(encoder, device)
        self._backend = open_backend(path)
        self._home = Home(folder_of(path))
        self._encoder = IndexEncoder(own, device, self._backend.location, partial(stored_batches, self._backend))
        self._searched: Source | None = None
        if snapshot := self._backend.snapshot():
            if problem := self._header(snapshot.header).stemmer_problem():
                warnings.warn(f"the index {self._backend.location} {problem}", StaleIndexWarning, stacklevel=2)
        elif not create:
            raise self._absent()

    def add(self, records: Iterable[Any], *, progress: Progress | None = None) -> AddReport:
        """Add documents in one atomic, durable commit. A known id is replaced.

        Args:
            records: Strings, dicts, documents or a DataFrame. They are read as a stream.
            progress: Called now and then with the number of records done.
        """
        return self._add(to_documents(records, self.settings), progress, guard=refuse_feed)[0]

    def update(self, records: Iterable[Any], *, progress: Progress | None = None) -> UpdateReport:
        """Change some fields of stored documents, and keep the rest, in one atomic, durable commit.

        Only a text that changes is embedded again. An unknown id is reported, and adds nothing.

        Args:
            records: Dicts or a DataFrame, each with an "id" and the fields to set. None clears a field.
            progress: Called now and then with the number of records done.
        """
        return self._update(to_patches(records), progress)

    def delete(self, ids: Iterable[str] | str) -> int:
        """Remove documents in one atomic, durable commit, and say how many there were. Unknown ids are ignored."""
        are_several = isinstance(ids, Iterable) and not isinstance(ids, str | bytes | Mapping)
        wanted = [checked_id(id_) for id_ in (ids if are_several else [ids])]
        if self._backend.snapshot() is None:
            return 0
        with self._backend.writer(self._header) as writer:
            removed = writer.delete(wanted)
            writer.commit()
        return removed

    def get(self, id: str) -> Document | None:
        """The document with an id, or None."""
        id, snapshot = checked_id(id), self._backend.snapshot()
        found = snapshot.lookup([id]).get(id) if snapshot else None
        return with_origins(found.document) if found else None

    def parse(self, query: str) -> Plan:
        """Read a query with this index's settings."""
        return parse(query, self.settings)

    def search(
        self,
        query: str | Plan,
        k: int = 10,
        *,
        offset: int = 0,
        strict: bool = False,
        where: Where | None = None,
        mode: Mode = "full",
        passages: bool = False,
        on_topic: bool | None = None,
        facets: Iterable[str] | None = None,
        group_by: str | None = None,
        sort: Sorts | None = None,
        ranges: Ranges | None = None,
        check: bool = True,
    ) -> Results:
        """Rank documents by topic and by the query's numeric conditions.

        Args:
            query: Text, or a plan. An empty one matches every document.
            k: How many hits to return.
            offset: How many better hits to skip.
            strict: Return only matches: documents that are on the topic and meet the conditions.
            where: A hard filter. Each field must equal a value, be any of a list, or lie in a range such as
                ``{"gte": 5, "lt": 9}``. ``{"not": [...]}`` leaves values out.
            mode: For comparisons: "intervals" leaves out NEKG, "nekg" the verdicts and "text" both, and "dense" is
                plain dense search for the whole query.
            passages: Give a hit for each passage, judged on its own facts and its document's fields.
            on_topic: True leaves out what is off the topic. False lets the conditions alone decide what `strict`
                returns, and what `total` and the facets count.
            facets: Fields whose values are counted over the matches, in `Results.facets`.
            group_by: A field. Only the best hit with each of its values is returned, and counts are of groups.
            sort: What to order the matches by: a measure or a field, such as "price" or "-price". In a list, each
                later key breaks the ties of those before it.
            ranges: Fields or measures whose values are counted in buckets over the matches, in `Results.ranges`. To
                choose the edges, give a dict such as ``{"price": [0, 50, 100, None]}``.
            check: Have the reader of prose judge the most relevant documents that the rules leave in doubt.
        """
        return self.search_many(
            [query],
            k,
            offset=offset,
            strict=strict,
            where=where,
            mode=mode,
            passages=passages,
            on_topic=on_topic,
            facets=facets,
            group_by=group_by,
            sort=sort,
            ranges=ranges,
            check=check,
        )[0]

    def search_many(
        self,
        queries: Iterable[str | Plan],
        k: int = 10,
        *,
        offset: int = 0,
        strict: bool = False,
        where: Where | None = None,
        mode: Mode = "full",
        passages: bool = False,
        on_topic: bool | None = None,
        facets: Iterable[str] | None = None,
        group_by: str | None = None,
        sort: Sorts | None = None,
        ranges: Ranges | None = None,
        check: bool = True,
    ) -> list[Results]:
        """`search` for each query, on one snapshot, with the queries encoded together."""
        if isinstance(queries, str) or not isinstance(queries, Iterable):
            raise NumseekError("search_many takes a list of queries; for one query, use search")
        snapshot = self._backend.snapshot()
        header = self._header(snapshot.header if snapshot else None)
        try:
            options = offset, strict, where, mode, passages, on_topic, facets, group_by, sort, ranges
            request = request_of(snapshot, k, *options, check=check)
            plans = [plan_of(query, header.settings) for query in queries]
            if snapshot and snapshot.size:
                return search_all(self._source(snapshot, header), plans, request)
        except _SIGNS_OF_DAMAGE as error:
            if WHILE_ENCODING not in getattr(error, "__notes__", ()):
                self._backend.check()
            raise
        return [no_results(plan, request) for plan in plans]

    def similar(
        self, id: str, k: int = 10, *, query: str | Plan = "", where: Where | None = None, group_by: str | None = None
    ) -> Results:
        """The documents most like one, in their text and in their numbers. Each has its `differences` from it.

        Args:
            id: The document's id.
            k: How many hits to return.
            query: Words and conditions that every hit must match, such as "under $900".
            where: A hard filter, as in `search`. The document itself need not pass it.
            group_by: A field. One hit is returned for each of its values, and none for the document's own.
        """
        id, snapshot = checked_id(id), self._backend.snapshot()
        if snapshot is None or not snapshot.size:
            raise unknown_id(id)
        source = self._source(snapshot, self._header(snapshot.header))
        request = request_of(snapshot, k, where=where, group_by=group_by)
        return twice(similar, source, id, plan_of(query or "", source.catalog.settings), request)

    def suggest(self, text: str, k: int = 8, *, where: Where | None = None) -> list[str]:
        """Up to `k` completions of a query's last word that have matches within `where`, the commonest first."""
        snapshot = self._backend.snapshot()
        request = request_of(snapshot, k, where=where)
        typed = checked_typed(text, request.k)
        if snapshot is None or not snapshot.size:
            return []
        return twice(suggestions, self._source(snapshot, self._header(snapshot.header)), typed, request)

    @property
    def settings(self) -> Settings:
        """The settings in use."""
        snapshot = self._backend.snapshot()
        return self._settings or (snapshot.header.settings if snapshot else DEFAULT_SETTINGS)

    def info(self) -> dict[str, Any]:
        """Counts, models and settings, and how often each kind, unit and attribute occurs, as JSON values."""
        return info_of(self._existing(), self._backend.location)

    def check(self) -> None:
        """Read the whole index, and raise NumseekError if any part is missing or altered."""
        self._existing()
        self._backend.check()

    def compact(self) -> None:
        """Merge all segments, and free the space of deleted documents and of interrupted runs."""
        if self._backend.snapshot():
            self._searched = None  # it would keep the old files mapped
            self._backend.compact()

    def reread(self, settings: Settings | None = None, *, progress: Progress | None = None) -> int:
        """Extract all quantities and terms again, after an upgrade or with new settings. Returns the count.

        It embeds nothing, unless a new revision of the encoder gives other vectors than the stored ones.
        """
        chosen = checked_settings(settings) or self._settings
        revised = self._encoder.revised(self._existing().header)

        def renewed(stored: Header | None) -> Header:
            if stored is None:
                raise self._absent()
            revision = revised.revision if revised else stored.encoder_revision
            return replace(stored.read_afresh(), settings=chosen or stored.settings, encoder_revision=revision)

        with self._backend.writer(renewed, rereading=True) as writer:
            stored = writer.scan()
            count = rewrite(embedded_by(revised, stored) if revised else stored, writer, progress or _quiet)
            while ids := writer.overtaken():  # they may have been read with the old settings
                stored = iter([batch] if (batch := list(writer.claim(ids).values())) else [])
                rewrite(embedded_by(revised, stored) if revised else stored, writer)
            writer.commit()
        self._settings = chosen
        return count

    def copy(self, target: Location, *, progress: Progress | None = None) -> int:
        """Add every document to another index, local or on a cluster, and embed nothing. Returns the count."""
        source = self._existing()

        def matching(stored: Header | None) -> Header:
            if stored is None:
                return source.header.read_afresh()
            stored.require_vectors_of(source.header)
            return stored.added_to()

        with Index(target) as other, other._backend.writer(matching) as writer:
            count = rewrite(rehomed(source.scan(), self._home, other._home), writer, progress or _quiet)
            writer.commit()
        return count

    def close(self) -> None:
        """Let go of files and connections. Every change is already committed."""
        self._searched = None
        self._backend.close()

    def __len__(self) -> int:
        snapshot = self._backend.snapshot()
        return snapshot.size if snapshot else 0

    def __contains__(self, id: str) -> bool:
        return self.get(id) is not None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Index({self._backend.location!r})"

    def _add(
        self,
        documents: Iterable[Document],
        progress: Progress | None,
        scope: Scope | None = None,
        guard: Callable[[Replacements, Settings], None] | None = None,
    ) -> tuple[AddReport, Swept]:
        """`add`, and for `numseek index --sync` also remove what a scope's sources no longer hold."""
        stream = batches(documents)
        opening = list(islice(stream, 1))  # input that is bad from the start should not even create a folder

        def extended(stored: Header | None) -> Header:
            header = self._header(stored)
            return self._encoder.recorded(header).added_to() if opening else header

        with self._backend.writer(extended) as writer:
            header = writer.header
            changes = Changes(writer.lookup, lambda pairs: guard(pairs, header.settings) if guard else None)
            encoder, confirm = self._encoder.of(header), partial(self._encoder.confirmed, header)
            report = ingest(chain(opening, stream), changes, writer, encoder, progress or _quiet, confirm)
            swept = sweep(writer.scan(), changes.seen, scope, writer) if scope and scope.sync else Swept()
            writer.commit()
        return report, swept

    def _update(self, patches: Iterable[Patch], progress: Progress | None) -> UpdateReport:
        by_id = gathered(patches)
        if not by_id or not len(self):
            return UpdateReport(unknown=tuple(by_id))
        with self._backend.writer(lambda stored: self._encoder.recorded(self._header(stored)).added_to()) as writer:
            header, updates, ids = writer.header, Updates(by_id, writer), list(by_id)
            encoder, confirm = self._encoder.of(header), partial(self._encoder.confirmed, header)
            while ids:
                store(updates.batches(ids), writer, encoder, progress or _quiet, confirm)
                ids = writer.overtaken()
            writer.commit()
        return updates.report()

    def _overview(self, plan: Plan, where: Where | None = None, group_by: str | None = None) -> Overview:
        """For the search page."""
        snapshot = self._backend.snapshot()
        if snapshot is None or not snapshot.size:
            return Overview(0, 0, [None] * len(plan.conditions))
        source = self._source(snapshot, self._header(snapshot.header))
        return twice(overview_of, source, plan, request_of(snapshot, where=where, group_by=group_by))

    def _holdings(self) -> Holdings | None:
        """For `numseek index`: what the choice of ids needs to know."""
        snapshot = self._backend.snapshot()
        return Holdings(snapshot) if snapshot and snapshot.size else None

    def _existing(self) -> Snapshot:
        if snapshot := self._backend.snapshot():
            return snapshot
        raise self._absent()

    def _absent(self) -> NumseekError:
        location = self._backend.location
        return NumseekError(f"there is no index at {location}. Create one with: numseek index FILE --index {location}")

    def _header(self, stored: Header | None) -> Header:
        return working_header(stored, self._settings, self._encoder, self._backend.location)

    def _source(self, snapshot: Snapshot, header: Header) -> Source:
        """What searches of a snapshot share. The vectors of words outlast it, unless the header changes."""
        source = self._searched
        if source is None or source.snapshot is not snapshot:
            if source and source.snapshot.header == snapshot.header:
                meanings = source.meanings
            else:
                meanings = Meanings(partial(self._encoder.confirmed, header), partial(require_dimensions, header))
            catalog = Catalog(snapshot.labels, snapshot.label_counts, lambda: snapshot.label_sizes, header.settings)
            source = self._searched = Source(snapshot, catalog, meanings, Memo(8))
        return source


def _quiet(done: int) -> None:
    """The progress callback of a caller who gave none."""
