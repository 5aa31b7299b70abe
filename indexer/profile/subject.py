"""Whose document it is, which period it covers, and by which calendar."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from numseek.indexer.document import Document
from numseek.indexer.profile.calendar import calendar_of, period_of
from numseek.indexer.profile.names import cover_words, name_on, names_of
from numseek.indexer.reading.dates.calendar import Calendar, closing_of
from numseek.indexer.reading.dates.keys import phrases_in
from numseek.indexer.reading.dates.period import MONTH_NAMES, Period
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.meanings import meaning_of
from numseek.indexer.records.names import Role, field_key, role_of
from numseek.indexer.settings import Settings

_ROLES = {
    key: role for role in ("subject", "firm", "ticker", "period", "year end") for key in cover_words(f"{role} fields")
}
_COVER, _LONG, _LONGEST_NAME = 2500, 5000, 80  # characters
_MONTH_AND_DAY = deferred(r"-{0,2}(0?[1-9]|1[0-2])(?:[-/]?([0-3]\d))?")


class Profile(NamedTuple):
    """`names` has every way to call the subject. A document has a calendar if it has a subject, or is long."""

    subject: str | None = None
    names: tuple[str, ...] = ()
    period: str | None = None
    calendar: Calendar | None = None

    def to_dict(self) -> dict[str, Any]:
        """This profile as JSON values."""
        year_end = MONTH_NAMES[self.calendar.last_month] if self.calendar and self.period else None
        return {"subject": self.subject, "names": list(self.names), "period": self.period, "year_end": year_end}


def profile_of(document: Document, settings: Settings) -> Profile:
    """What a document's fields say of it, and failing that its title, its cover and its text."""
    fields, text = without_hidden(document.fields), document.text
    given = _given(fields, settings)
    cover = text[:_COVER]
    read = name_on(cover, text) or _titled(fields, text)
    subject = given.get("subject") or given.get("firm") or (read[0] if read else given.get("ticker"))
    if not (subject or len(text) >= _LONG or "year end" in given):
        return Profile()
    names: tuple[str, ...] = ()
    if subject:
        names = names_of(subject, text, is_product=bool(read and read[1])) + tuple(filter(None, [given.get("ticker")]))
        if read and read[0] != subject:
            # The cover's ticker is among both lists of names, and so is no sign that they are one firm's.
            own = {name.lower() for name in (*names_of(subject, ""), given.get("ticker", ""))}
            others = names_of(read[0], text)
            names += () if own.isdisjoint(map(str.lower, others)) else others
    cover = " ".join(cover.replace("|", " ").split())
    if "period" in given:
        cover = f"{given['period']}. {cover}"
    calendar = calendar_of(text, cover, settings, _last_month(given.get("year end", ""), settings))
    period = period_of(given["period"], calendar, settings) if "period" in given else None
    period = period or (period_of(cover, calendar, settings) if read and not read[1] else None)
    return Profile(subject, tuple(dict.fromkeys(names)), period, calendar)


def _given(fields: Mapping[str, Any], settings: Settings) -> dict[str, str]:
    """The values of the fields that tell a profile. A job's company or a letter's subject does not, unless told to."""
    roles, is_titled = _roles(tuple(fields), settings)
    given, chosen = {}, set()
    for name, role, is_chosen in roles:
        if isinstance(value := fields[name], str | int) and 0 < len(written := str(value).strip()) <= _LONGEST_NAME:
            if role not in chosen:
                given[role] = written
            chosen |= {role} if is_chosen else set()
    if is_titled and not (chosen or given.keys() & {"ticker", "period", "year end"}):
        given.pop("firm", None)
    if "subject" not in chosen and not all(
        word[0] != word[0].lower() or len(word) < 4 for word in given.get("subject", "").split()[1:]
    ):
        del given["subject"]
    return given


@lru_cache(maxsize=256)
def _roles(names: tuple[str, ...], settings: Settings) -> tuple[list[tuple[str, str, bool]], bool]:
    """The fields that have a role, each with whether the user gave it, and whether any field is a title."""
    meant = [(name, meaning_of(name, settings)) for name in names]
    roles = [(name, role, bool(own)) for name, own in meant if (role := _ROLES.get(field_key(own or name)))]
    return roles, any(role_of(name) is Role.TITLE and field_key(name) not in _ROLES for name in names)


def _titled(fields: Mapping[str, Any], text: str) -> tuple[str, bool] | None:
    title = fields.get("title")
    return name_on(title, f"{title}\n{text}") if isinstance(title, str) and not text.startswith(title) else None


def _last_month(year_end: str, settings: Settings) -> int:
    """The month of "September", "June 30", "2023-09-30" or "0930", or 0."""
    if found := _MONTH_AND_DAY.fullmatch(year_end):
        return closing_of(Period(0, "", int(found[1]), int(found[2] or 0))).month
    return next((closing_of(phrase.period).month for _, phrase in phrases_in(f"in {year_end.title()}", settings)), 0)
