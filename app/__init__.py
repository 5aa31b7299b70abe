"""A search engine that understands the numbers in plain text.

Only the names in `__all__`, and the adapters in docs/integrations.md, are public.
"""

import concurrent.futures.thread  # noqa: F401  (a thread that outlives the main one could no longer import it)
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numseek._public import *  # noqa: F403
else:
    # The engine is imported on first use, so that the command can prepare its process before that.

    def __getattr__(name: str) -> object:
        public = import_module("numseek._public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'numseek' has no attribute {name!r}")
        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
