"""Reads the phrase that leads up to a number: "revenue of", "grossed", "Weight:", "the price of the new model is"."""

from numseek.indexer.reading.facts.changes import change_before
from numseek.indexer.reading.facts.labels import chain_before, label_from, without_asides
from numseek.indexer.reading.facts.phrase import (
    ARTICLES,
    BEING,
    FARTHEST_MEASURE,
    NOTHING,
    Phrase,
    Tie,
    is_measure_noun,
    names_measure,
    run_before,
)
from numseek.indexer.reading.facts.tokens import COLON, CONTENT, DASH, EMPTY, FILLER, LINK, OTHER, PAUSE, STOP, Token
from numseek.indexer.reading.lexicon import word_class

_NUMBER = Token(0, 0, "0", OTHER)
# Where a capitalised phrase before the number is likely a product's name, and not "Serum Sodium".
PRODUCT_KINDS = frozenset({"money", "length", "data size", "count", "frequency", "power"})
_HAVING = word_class("having")
_PASSED_OVER = _HAVING | {"by", "("}
_SKIPPED = frozenset((FILLER, LINK, DASH, COLON))
_BARRIERS, _OPENERS = word_class("barriers") | _HAVING, word_class("openers")
_SUBJECTS = word_class("subjects")
_PLACING = word_class("time_prepositions") - {"as", "of"} | {"after", "before", "by"}
_BEFORE_A_RESULT = BEING | {"(", "<", ">", "≤", "≥", "<=", ">=", "level", "levels"}
_LINKING_VERBS = (word_class("links") | BEING) - word_class("leading")


def phrase_before(tokens: list[Token], kind: str) -> Phrase:
    """The phrase that closes `tokens`."""
    if not tokens:
        return NOTHING
    at, between = _skip_to_content(tokens, kind)
    words, start = run_before(tokens, at, kind)
    if changed := change_before(tokens, start, words, between, kind):
        return changed
    if start > 0 and tokens[start].text == "per" and kind in tokens[start - 1].hinted:
        head = _trimmed(run_before(tokens, start - 1, kind)[0] or [tokens[start - 1]], kind)
        return Phrase(
            [*head[-2:], tokens[start], *(words or tokens[start + 1 : start + 2])], Tie.MEASURE, "measure per"
        )
    if kind in ("money", "percent") and (label := _long_label(tokens, at, between, kind)):
        return label
    if head := _measure_of_a_thing(tokens, at, between, kind):
        return Phrase(head, Tie.MEASURE if names_measure(head, kind) else Tie.LINKED, "subject")
    if len(words) == 1 and (words[0].verb or words[0].text == "worth") and kind not in words[0].aside:
        words, start = _with_subject(tokens, start, words[0], kind)
    if words and (":" in between or "=" in between):
        # "Salary at Acme:" is named by its start.
        is_longer = start > 0 and tokens[start].text in ("at", "in", "for") and not names_measure(words, kind)
        named = _measure(tokens, start, kind, 4, named_only=True) if is_longer else []
        return Phrase(named or _field_name(tokens, start, words), Tie.FIELD, "field name")
    if words and (kind in words[-1].hinted or (len(words) > 1 and _is_measure_then_verb(words, kind))):
        # In "the height of the stool stands", the name farther off says more than the hint.
        named = [] if names_measure(words, kind) else _measure(tokens, start, kind, 6, named_only=True)
        if not named and start > 0 and tokens[start].text == "of" and kind in tokens[start - 1].kinds:
            named = [*words[-1:], *run_before(tokens, start - 1, kind)[0][-2:]]  # "size of screen" gives "screen size"
        surely = _HAVING.isdisjoint(between) and ("(" not in between or not words[-1].capital or start < 0)
        return Phrase(named or _trimmed(words, kind), Tie.MEASURE if surely else Tie.LOOSE, "measure before")
    if distant := _measure(tokens, at, kind, FARTHEST_MEASURE):
        if kind == "money" and not between and distant[-1] in words and kind in distant[-1].aside:
            return Phrase(words[-1:], Tie.LOOSE, "words before")  # a "parking sensor" is a thing for sale
        # "the height of the seat is" gives "seat height".
        is_owner = words and not words[-1].capital and words[-1] not in distant and _follows_of(tokens, start)
        return Phrase(
            [words[-1], *distant] if is_owner and not words[-1].verb else distant, Tie.DISTANT, "measure in clause"
        )
    return _ordinary(tokens, start, words, between, kind) if words else NOTHING


def measure_beyond(earlier: list[Token], gap: list[Token], kind: str) -> Phrase:
    """Looks past a number of another kind: "charges to 80% in 30 minutes"."""
    tokens = [*earlier[-FARTHEST_MEASURE:], _NUMBER, *gap]
    words = _measure(tokens, len(tokens) - 1, kind, FARTHEST_MEASURE, named_only=True)
    return Phrase(words, Tie.DISTANT, "measure in clause") if words else NOTHING


def _long_label(tokens: list[Token], at: int, between: list[str], kind: str) -> Phrase | None:
    """Reads the subject of "was" and the like, or the phrases before "of" or an operator."""
    is_subject = not _LINKING_VERBS.isdisjoint(between)
    is_linked = is_subject or between[-1:] == ["of"]
    if not between or ":" in between:
        return None
    if not is_linked and not (ARTICLES.isdisjoint(between) and all(token.part == FILLER for token in tokens[at + 1 :])):
        return None
    tokens = without_asides(tokens[: at + 1])
    chain = chain_before(tokens, len(tokens), coordinated := is_subject and kind == "money")
    # "Research and development was" has one subject, and "it has a pool and parking was" has not.
    if coordinated and chain and chain[0].start and ("is" in between or "was" in between):
        coordinated = tokens[chain[0].start - 1].part in (PAUSE, STOP)
        chain = chain_before(tokens, len(tokens), coordinated)
    if not chain or (not is_linked and len(chain) == 1):
        return None
    measures = [place for place, phrase in enumerate(chain) if any(_is_measure(tokens[i], kind) for i in phrase)]
    if not is_subject:  # in "rates on saving accounts above", only the first phrase ends in a measure
        measures = [place for place in measures if _is_measure(tokens[chain[place][-1]], kind)] or measures
    # A sum of money needs no known measure, but one farther off says more: "its gross so far is".
    if not measures and (
        kind != "money" or not is_linked or _measure(tokens, len(tokens) - 1, kind, FARTHEST_MEASURE, True)
    ):
        return None
    head = (measures or [0])[0] if is_subject else (measures or [len(chain) - 1])[-1]
    while head and _continues_label(tokens, chain[head - 1], chain[head], kind):
        head -= 1
    own = [tokens[index] for index in chain[head] if tokens[index].part <= EMPTY]
    if len(own) > 1 and own[0].is_past and chain[head].start and tokens[chain[head].start - 1].text in _SUBJECTS:
        own = own[1:]  # "it booked net gains of"
    if head and (told := tokens[chain[head - 1][-1]]).change and tokens[chain[head - 1].stop].text == "in":
        return Phrase(own, Tie.MEASURE, "change", change=told.change, told=[told])  # "the rise in sales was"
    if own[-1].is_past and (len(own) == 1 or not measures):
        return None
    words, _ = label_from(tokens, tokens.index(own[0] if own[-1].verb else _trimmed(own, kind)[0]), coordinated)
    if not measures and (words[-1].capital or all(word.part == EMPTY for word in words)):
        return None
    tie = Tie.LINKED if not measures else Tie.MEASURE if is_linked or head == len(chain) - 1 else Tie.DISTANT
    return Phrase(words, tie, "subject" if is_subject else "label before")


def _measure_of_a_thing(tokens: list[Token], at: int, between: list[str], kind: str) -> list[Token]:
    """Reads "the melting point of the alloy is", where a compound that ends in no known measure is the label."""
    if BEING.isdisjoint(between) or len(chain := chain_before(tokens, at + 1, coordinated=False)) != 2:
        return []
    head, thing = ([tokens[index] for index in phrase if tokens[index].part <= EMPTY] for phrase in chain)
    link = [token.text for token in tokens[chain[0].stop : chain[1].start]]
    is_subject = chain[0].start > 0 and tokens[chain[0].start - 1].text in ARTICLES
    is_compound = 1 < len(head) <= 3 and kind not in head[-1].kinds
    return head if is_subject and is_compound and link == ["of", "the"] and not names_measure(thing, kind) else []


def _is_measure(word: Token, kind: str) -> bool:
    return kind in word.kinds or (kind in word.hinted and word.text in word_class("hinting_nouns"))


def _continues_label(tokens: list[Token], left: range, right: range, kind: str) -> bool:
    """Whether two phrases are one label, as in "cost of sales" and "restructuring and other charges"."""
    link, last = [token.text for token in tokens[left.stop : right.start]], tokens[left[-1]]
    is_complement = link in (["of"], ["for"]) or (link == ["on"] and kind == "percent")  # "return on equity"
    return not last.is_past and (link[0] == "and" or (is_complement and kind in last.kinds))


def _skip_to_content(tokens: list[Token], kind: str) -> tuple[int, list[str]]:
    """The place of the last content word that only links and fillers part from the number, and those, nearest first."""
    between: list[str] = []
    at = len(tokens) - 1
    while at >= 0:
        token = tokens[at]
        part, text = token.part, token.text
        if part == EMPTY:
            if is_measure_noun(tokens, at, kind):
                break
        elif text == ")" and (not between or between[-1] == ":"):
            at = next((index for index in range(at, max(at - 10, -1), -1) if tokens[index].text == "("), at)
        elif part not in _SKIPPED and text not in _PASSED_OVER:
            follows_colon = text == "\n" and at > 0 and tokens[at - 1].part == COLON
            if not follows_colon and not (text == "in" and between[-1:] == ["at"]):
                break
        between.append(text)
        at -= 1
    return at, between


def _with_subject(tokens: list[Token], start: int, verb: Token, kind: str) -> tuple[list[Token], int]:
    """Reads on past "was" in "ferritin was elevated at" and "exports were worth"."""
    if start < 1 or tokens[start].text not in BEING:
        return [verb], start
    subject, before = run_before(tokens, _skip_to_content(tokens[:start], kind)[0], kind)
    if not subject or (before >= 0 and tokens[before].text in ("of", "in", "for")):
        return [verb], start
    return ([*subject[-2:], verb] if kind in verb.hinted else [verb, *subject[-2:]]), before


def _is_measure_then_verb(words: list[Token], kind: str) -> bool:
    return kind in words[-2].kinds and (words[-1].verb or words[-1].qualifier)


def _trimmed(words: list[Token], kind: str) -> list[Token]:
    """Drops who or what the clause is about: "Ford" from "Ford earned"."""
    last = words[-1]
    if (last.verb or last.text.endswith((" in", " for"))) and not names_measure(words[:-1], kind):
        return [word for word in words[:-1] if word.qualifier or kind in word.aside] + [last]
    for at in range(len(words) - 2, -1, -1):
        word = words[at]
        if kind in word.hinted or word.qualifier or kind in word.aside:
            continue
        is_name = word.capital and not last.capital and (at > 0 or (kind not in last.kinds and kind in last.hinted))
        # A past tense after a noun is the clause's verb, as in "firm booked sales", but not in "net unrealized gains".
        is_verb = word.is_past and not word.capital and at > 0 and not (words[at - 1].qualifier or words[at - 1].verb)
        if is_name or is_verb:
            return words[at + 1 :]
    return words


def _field_name(tokens: list[Token], start: int, words: list[Token]) -> list[Token]:
    """Turns "height of seat" into "seat height", and drops what runs into the name, as in "oak Seat height:"."""
    if start > 0 and tokens[start].text == "of" and tokens[start - 1].part == CONTENT:
        return [*words[-2:], tokens[start - 1]]
    first = next((at for at in range(len(words) - 1, -1, -1) if words[at].capital), 0)
    while first and words[first - 1].capital and words[-1].capital:
        first -= 1
    return words[first:]


def _follows_of(tokens: list[Token], at: int) -> bool:
    while at >= 0 and tokens[at].part in (FILLER, EMPTY):
        at -= 1
    return at >= 0 and tokens[at].text == "of"


def _measure(tokens: list[Token], at: int, kind: str, reach: int, named_only: bool = False) -> list[Token]:
    """The nearest measure word in the clause, with the words that qualify it."""
    in_aside = verbs_only = False
    for index in range(at, max(at - reach, -1), -1):
        token = tokens[index]
        if token.part <= EMPTY and not token.hinted and token.text not in _BARRIERS:
            continue  # most words
        if in_aside and token.text.isalpha():
            continue
        if token.part == STOP or token.text in _BARRIERS:
            break
        if token.text == "and":
            verbs_only = True  # "sued Acme and its owner for"
            if index >= at - 1:
                break
        elif token.text == ",":
            # One pair of commas may hold an aside: "revenue, adjusted for currency, was".
            if not in_aside and (index != at or tokens[-1].part not in (LINK, FILLER)):
                break
            in_aside = not in_aside and any(other.text == "," for other in tokens[max(at - reach + 1, 0) : index])
        elif (
            kind in token.hinted
            and len(token.text) > 1
            and (token.part == CONTENT or is_measure_noun(tokens, index, kind))
        ):
            in_a_name = token.capital and index > 0 and tokens[index - 1].part != STOP and not token.verb
            in_a_name &= kind not in token.aside or kind == "length"  # a GeForce's 8 GB are its own
            is_named = kind in token.kinds and (token.verb or not verbs_only)
            if not in_a_name and (is_named or (token.verb and not named_only and not verbs_only)):
                return _trimmed(run_before(tokens, index, kind)[0] or [token], kind)[-3:]
    return []


def _names_substance(tokens: list[Token], start: int, last: Token, between: list[str]) -> bool:
    start -= start >= 0 and tokens[start].text in ARTICLES
    is_placed = start >= 0 and tokens[start].text in _PLACING
    return not (is_placed or last.verb or last.text in word_class("greater")) and _BEFORE_A_RESULT.issuperset(between)


def _ordinary(tokens: list[Token], start: int, words: list[Token], between: list[str], kind: str) -> Phrase:
    """Words that the lexicon doesn't know as a measure count only where grammar marks them as a label."""
    last = words[-1]
    is_label = (last.qualifier and not last.capital) or kind in last.aside
    # What a sample holds is named wherever it stands, unless it only says where or when: "on admission".
    is_substance = kind.endswith("concentration") and _names_substance(tokens, start, last, between)
    is_label = is_label or is_substance
    if ("(" in between and not is_label) or (not _PASSED_OVER.isdisjoint(between[-1:]) and not is_substance):
        return NOTHING
    if last.verb:
        return Phrase(_trimmed(words, kind), Tie.LOOSE, "verb before")
    if not ARTICLES.isdisjoint(between):
        return NOTHING
    if "of" in between and not last.capital:
        return Phrase(_trimmed(words, kind), Tie.LINKED, "label before")
    if kind == "percent" and start > 0 and tokens[start].text == "of" and not BEING.isdisjoint(between):
        head = run_before(tokens, start - 1, kind)[0][-2:]  # "the fractional excretion of sodium is"
        return Phrase([*head, tokens[start], *words], Tie.LINKED, "subject") if head else NOTHING
    while start >= 0 and tokens[start].part in (FILLER, EMPTY):
        start -= 1
    opens_clause = start < 0 or tokens[start].text in _OPENERS or tokens[start].part in (PAUSE, STOP)
    is_name = len(words) > 1 and last.capital and kind in PRODUCT_KINDS
    if (opens_clause and not is_name) or is_label or last.qualifier:
        return Phrase(_trimmed(words, kind), Tie.LOOSE if BEING.isdisjoint(between) else Tie.LINKED, "words before")
    return NOTHING
