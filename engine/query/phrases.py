"""The classes of wording.txt, and finding a phrase among a topic's words."""

from functools import cache

from numseek.indexer.reading import wordlists


@cache
def listed(section: str) -> frozenset[str]:
    """The words and phrases of a section of wording.txt."""
    return frozenset(entry.replace("_", " ") for entry in wordlists.words("wording.txt", section))


def without(topic: str, span: tuple[int, int]) -> str:
    """A topic with some of its characters taken out, and no mark left dangling."""
    return " ".join(f"{topic[: span[0]].rstrip(' ,')} {topic[span[1] :].lstrip(' ,')}".split())


def taken_as(written: str, forms: list[str]) -> str:
    """The note on a word that was replaced."""
    return f'"{written}" was taken as ' + " or ".join(f'"{form}"' for form in forms) + "."
