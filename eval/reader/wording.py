"""Words a condition on a measure in one of the many ways that people do."""

from random import Random

_BOUNDS = """over #; above #; more than #; of more than #; greater than #; at least #; of at least #; exceeding #; > #;
    of # or more; topping #; in excess of #; north of #; under #; below #; less than #; of less than #; at most #;
    of no more than #; of # or less; < #; not exceeding #; of around #; about #; close to #; of roughly #; is above #;
    was below #; is less than #; was more than #; over #; under #; above #; below #"""
_EXACT = "of #; of #; equal to #; of exactly #; = #; is #; was #; at #"
_FRAMES = """{thing} {measure} {bound}; {thing} {measure} {bound}; {thing} with {measure} {bound};
    {thing} with a {measure} {bound}; {thing} whose {measure} {bound}; {thing} that has {measure} {bound};
    {thing} reporting {measure} {bound}; {measure} {bound}; {measure} {bound}; {thing} with {bound} {measure};
    {thing} {bound} in {measure}; {measure} of {thing} {bound}; {thing} where the {measure} {bound}"""
_OPENINGS = """find; show me; which; looking for; I want; list; any; articles about; news on; best; search for;
    stories mentioning; I need; are there"""


def choices(listed: str) -> list[str]:
    """The items of a list with semicolons."""
    return [choice.strip() for choice in listed.split(";")]


def worded(measure: str, value: str, random: Random, *, thing: str = "", exact: bool | None = None) -> str:
    """A query. `measure` may place the value itself with #, or its bound and value with ~. A question is unchanged."""
    if measure.endswith("?"):
        return measure
    exact = random.random() < 0.2 if exact is None else exact
    bound = random.choice(choices(_EXACT if exact else _BOUNDS))
    bare = bound.removeprefix("of ").removeprefix("is ").removeprefix("was ")
    if "#" in measure or "~" in measure:
        query = f"{thing} {measure}".replace("~", bare)
    else:
        frame = random.choice(choices(_FRAMES)) if thing else "{measure} {bound}"
        query = frame.format(thing=thing, measure=measure, bound=bound if frame.endswith("{bound}") else bare)
    opening = random.choice(choices(_OPENINGS)) if random.random() < 0.15 else ""
    return " ".join(f"{opening} {query}".replace("#", value).split())
