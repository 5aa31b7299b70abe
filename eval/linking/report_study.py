"""Fits the weights and aliases for reports on some firms' tagged filings, and keeps the other firms to test them on."""

import gzip
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from numseek.eval.linking.aliases import learn_aliases
from numseek.eval.linking.filings import Firm, firms_in
from numseek.eval.linking.questions import Asker, Row, prose_rows
from numseek.eval.linking.reports import analysed, contests_of, documents_of, fit_report_weights, report_figures
from numseek.indexer.errors import NumseekError

HELD_OUT = ("bmy", "gm", "jci", "ko", "meta", "unh", "wba")
CREDITS = "Fitted on what firms tagged in their SEC filings, from alphanome-ai's sec-parser-test-data (MIT)."
_FITTED_EACH, _TESTED_EACH, _SCREENS = 90, 36, 40  # queries

Progress = Callable[[str, int, int], None]


def study(tagged: Path, out: Path | None, library: Path | None, progress: Progress) -> dict[str, Any]:
    """Figures for the fitted firms and the others, given each query's firm. `out` gets the weights and aliases."""
    firms = firms_in(tagged)
    fitted = {key: firm for key, firm in firms.items() if key not in HELD_OUT}
    if not fitted:
        raise NumseekError(f"{tagged} has no filings to fit on, which are named like acme-10k.html.gz")
    contests, texts = {}, {}
    for done, (key, firm) in enumerate(firms.items()):
        progress(f"Reading {firm.name}", done, len(firms))
        documents = documents_of(firm)
        texts[key] = " ".join(document.text for document in documents).lower()
        contests[key] = list(contests_of(analysed(documents), rows_to_fit(key, firms, texts)))
    groups = {
        name: [contest for key, own in contests.items() if (key in fitted) == is_fitted for contest in own]
        for name, is_fitted in (("fitted", True), ("held out", False))
    }
    weights = fit_report_weights(groups["fitted"])
    if out:
        out.mkdir(parents=True, exist_ok=True)
        _write(out / "report_weights.json", {"credits": CREDITS, "weights": weights})
        _write(out / "line_aliases.json", {"credits": CREDITS, "aliases": learn_aliases(fitted.values())})
    if library:
        write_library(library, {key: firm for key, firm in firms.items() if key in HELD_OUT}, texts, firms)
    return {name: {"queries": len(own), **report_figures(own, weights)} for name, own in groups.items() if own}


def rows_to_fit(key: str, firms: Mapping[str, Firm], texts: Mapping[str, str]) -> list[Row]:
    """The queries about one firm. A firm that is held out lends no words to another's."""
    lenders = {other: firm for other, firm in firms.items() if other not in HELD_OUT}
    rows = Asker({key: firms[key]}, texts, lenders, seed=sorted(firms).index(key)).rows(_FITTED_EACH)
    return [*rows, *(row for row in prose_rows() if row["firm"] == key)]


def write_library(
    folder: Path, firms: Mapping[str, Firm], texts: Mapping[str, str], others: Mapping[str, Firm]
) -> None:
    """Some firms' filings without their tags, and queries on them, as score_library.py reads them."""
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for path in (path for firm in firms.values() for path in firm.files):
        page = LexborHTMLParser(gzip.decompress(path.read_bytes()))
        tags = [node for node in page.css("html")[0].traverse() if (node.tag or "").startswith("ix:")]
        for node in reversed(tags):
            node.decompose() if node.tag == "ix:header" else node.unwrap()
        (folder / "files" / path.name).write_bytes(gzip.compress((page.html or "").encode(), 1, mtime=0))
    asker = Asker(firms, texts, others, seed=len(others))
    rows = [row for row in asker.rows(_TESTED_EACH) if "borrowed" not in row] + list(asker.screens(_SCREENS))
    (folder / "queries.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def _write(path: Path, values: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(values, indent=1, ensure_ascii=False) + "\n", "utf-8")
