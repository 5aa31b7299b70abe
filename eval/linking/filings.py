"""Reads what filers tagged in their own reports. This is ground truth, which the engine never sees."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from babel import Locale
from selectolax.lexbor import LexborHTMLParser, LexborNode

from numseek.indexer.errors import NumseekError

_PART_AXES = ("StatementBusinessSegmentsAxis", "StatementGeographicalAxis", "ProductOrServiceAxis")
_IDLE_MEMBER = "OperatingSegmentsMember"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_DAYS_IN_QUARTER = 91.3


class When(NamedTuple):
    """The fiscal quarter at whose end a period ends, and how many quarters it lasts: none, for a balance."""

    year: int
    quarter: int
    quarters: int
    end: date


class Key(NamedTuple):
    """What a figure is of. `part` is a segment, region or product line, in words."""

    concept: str
    part: str
    when: When


class Tagged(NamedTuple):
    """`unit` is "money", "per share", "percent" or "count"."""

    value: float
    unit: str


@dataclass
class Firm:
    """A firm's filings, their figures, and the labels of the rows in which each concept stands."""

    files: list[Path] = field(default_factory=list)
    name: str = ""
    figures: dict[Key, set[Tagged]] = field(default_factory=lambda: defaultdict(set))
    labels: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


def in_words(name: str) -> str:
    """ "Cost Of Revenue" for "CostOfRevenue"."""
    return _HUMP.sub(" ", name)


def firms_in(folder: Path) -> dict[str, Firm]:
    """The filings of a folder, which are named for their firms: `acme-10k.html.gz`."""
    firms: dict[str, Firm] = defaultdict(Firm)
    for path in sorted(folder.glob("*.html.gz")):
        firm = firms[path.name.partition("-")[0]]
        firm.files.append(path)
        try:
            _read(LexborHTMLParser(gzip.decompress(path.read_bytes())).css("html")[0], firm)
        except (KeyError, ValueError, OSError) as error:
            raise NumseekError(f"{path}: not a filing with inline XBRL ({error!r})") from error
    return dict(firms)


def _read(root: LexborNode, firm: Firm) -> None:
    about = {node.attrs["name"]: node for node in _within(root, "ix:nonnumeric")}
    year, focus = (about[f"dei:DocumentFiscal{name}Focus"] for name in ("Year", "Period"))
    firm.name = " ".join(about["dei:EntityRegistrantName"].text().split())
    contexts = {node.attrs["id"]: node for node in _within(root, "xbrli:context")}
    quarters = 4 * int(year.text()) + (4 if focus.text().strip() == "FY" else int(focus.text().strip()[1]))
    closing = _dates(contexts[year.attrs["contextref"]])[-1]
    units = {node.attrs["id"]: node.text().lower() for node in _within(root, "xbrli:unit")}
    for node in _within(root, "ix:nonfraction"):
        digits, context = re.sub(r"[^\d.]", "", node.text()), contexts[node.attrs["contextref"]]
        concept, part = str(node.attrs["name"]).partition(":")[2], _part(context)
        if not digits.strip("0.") or part is None or not (when := _when(_dates(context), closing, quarters)):
            continue
        value, unit = float(digits) * 10 ** int(node.attrs.get("scale") or 0), units[node.attrs["unitref"]]
        value *= -1 if node.attrs.get("sign") else 1
        sort = ("per share" if "shares" in unit else "money") if "usd" in unit else "count"
        tagged = Tagged(100 * value, "percent") if "pure" in unit else Tagged(value, sort)
        firm.figures[Key(concept, part, when)].add(tagged)
        firm.labels[concept].update(() if part else _row_label(node))


def _within(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [each for each in node.traverse() if each.tag in tags]


def _dates(context: LexborNode) -> list[date]:
    nodes = _within(context, "xbrli:startdate", "xbrli:enddate", "xbrli:instant")
    return [date.fromisoformat(node.text().strip()) for node in nodes]


def _when(dates: list[date], closing: date, quarters: int) -> When | None:
    back, length = (
        (end - start).days / _DAYS_IN_QUARTER for start, end in ((dates[-1], closing), (dates[0], dates[-1]))
    )
    if back < 0 or abs(back - round(back)) > 0.3 or abs(length - round(length)) > 0.3:
        return None
    year, quarter = divmod(quarters - round(back) - 1, 4)
    return When(year, quarter + 1, round(length), dates[-1]) if round(length) in (0, 1, quarter + 1) else None


def _part(context: LexborNode) -> str | None:
    """Empty for the whole firm, and None for any other breakdown than one part."""
    members = [
        (str(node.attrs.get("dimension")), node.text().strip().partition(":")[2])
        for node in _within(context, "xbrldi:explicitmember", "xbrldi:typedmember")
    ]
    parts = [member for axis, member in members if axis.endswith(_PART_AXES)]
    if len(parts) > 1 or len(members) != len(parts) + (bool(parts) and any(one == _IDLE_MEMBER for _, one in members)):
        return None
    name = re.sub(r"(?:Segment)?Member$", "", "".join(parts))
    return None if name.startswith(("Total", "AllOther")) else Locale("en").territories.get(name) or in_words(name)


def _row_label(node: LexborNode) -> Iterator[str]:
    row: LexborNode | None = node
    while row and row.tag != "tr":
        row = row.parent
    texts = (" ".join(cell.text().split()) for cell in row.iter()) if row else ()
    label = re.sub(r" ?\([^()]*\)|:$", "", next(filter(None, texts), "")).lower()
    if re.fullmatch(r"[a-z ,&’-]+", label) and 2 <= label.count(" ") <= 7:
        yield label
