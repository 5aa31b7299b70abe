"""The errors that a user can cause, and the guard for optional dependencies."""

import importlib
from types import ModuleType


class NumseekError(Exception):
    """Anything that went wrong because of input, settings or the environment. The message says what to do."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise NumseekError(
            f'{module} cannot be imported ({error}). In the numseek checkout, run: pip install ".[{extra}]"'
        ) from error
