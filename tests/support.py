"""Helpers that tests in several folders share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def shared(relative):
    """A path in the evaluation data beside the checkout. Skips the test when that is absent."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, which is other people's data and not part of this repository")
    return path
