"""How many threads are worth starting."""

from functools import cache


@cache
def usable_cores() -> int:
    """The cores that this process may run on, or fewer if a container's CPU quota pays for fewer."""
    import joblib

    return int(joblib.cpu_count())
