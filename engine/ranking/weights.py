"""The fitted weights of the topic and of the order within a verdict. docs/ranking.md says how to fit them."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

WEIGHTS = Path(__file__).parent / "data" / "weights.json"


@cache
def weights() -> dict[str, dict[str, float]]:
    """For each model, the weight of each named feature."""
    models: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))
    return models


def weighed(model: str, features: Mapping[str, Any]) -> Any:
    """A model's sum of features, which are numbers or arrays. One that is left out counts as 0."""
    return sum(weight * features[name] for name, weight in weights()[model].items() if name in features)
