"""The entries of an index's dictionary. Each is a prefix and a word, and has the documents that it is true of.

A search looks words up here and reads no document, so a change to what is filed is a change of format.
"""

import re

from numseek.indexer.records.values import name_key
from numseek.indexer.terms import WORD, folded, key_of

LONGEST_ENTRY = 32  # bytes
LONGEST_CODE = 64  # characters

WRITTEN = "w:"  # a word as it is written, in lower case
JOINED = "j:"  # the parts of a code or a compound, run together: "f150" for "F-150"
HAS = "h:"  # a stem, anywhere
LABELLED = "l:"  # a stem in the title or in a short field
NAME = "n:"  # a stem that is written as a name
IS = "i:"  # the key of a noun for what the document is
MAY_BE = "m:"  # the same, from a category of several things
IS_NOT = "x:"  # the same, for what the title mentions and is not
SORTED_AS = "c:"  # the same, from a category alone
STREET = "t:"  # a stem that is only in the name of a street
DENIES = "d:"  # a stem that the document denies
AFFIRMS = "a:"  # a stem in the name of a field that says yes
SUBJECT = "s:"  # a name of the document's subject, run together
PROSE = "p:"  # a kind of quantity that the document states in running text, and in no column
RIVALS = "r:"  # the same, with several values

# Entries with no word.
TITLED = "@titled"
KNOWN_THING = "@thing"  # it is a listing, and surely nothing but what its IS entries say
MODEL = "@model"  # its title has a model's number, and no noun
SORTED = "@sorted"  # its category names one thing
PRICED = "@priced"
HAS_SUBJECT = "@subject"
REPORT = "@report"  # its facts are judged by their whole names

COMPOUND = re.compile(r"(?<![^\W_])[^\W_]{1,32}+(?:[-‐‑–./&][^\W_]{1,32}+){1,6}")


def fitted(entry: str) -> bytes:
    """An entry as it is stored. A long one is cut short."""
    return entry.encode(errors="replace")[:LONGEST_ENTRY]


def run_together(text: str) -> str:
    """A name or a code without its case, spaces and marks."""
    return "".join(WORD.findall(folded(text)))


def subject_entries(name: str) -> tuple[str, ...]:
    """Those that a name in a query stands for. A ticker that is a word too, as "COST" is, is filed as it is written."""
    return (SUBJECT + run_together(name), SUBJECT + name) if name.isupper() else (SUBJECT + run_together(name),)


def code_key(code: str) -> int:
    """The key under which a record is filed by its id, and by each part number or the like that it has."""
    return key_of(f"code:{run_together(code)}")


def hidden_key(field: str) -> int:
    """The key under which a record is filed if it hides this field."""
    return key_of(f"hidden:{name_key(field)}")
