"""What `Index.info` reports."""

from collections import Counter
from typing import Any

from numseek.engine.backends.protocol import Snapshot


def info_of(snapshot: Snapshot, location: str) -> dict[str, Any]:
    """Counts, models and settings, and how often each kind, unit and attribute occurs, as JSON values."""
    tallies: dict[str, Counter[str]] = {"kinds": Counter(), "units": Counter(), "attributes": Counter()}
    for label, count in zip(snapshot.labels, snapshot.label_counts.tolist(), strict=True):
        for tally, name in zip(tallies.values(), label[:3], strict=True):
            if name and count:
                tally[name] += count
    return {
        "location": location,
        "documents": snapshot.size,
        **snapshot.storage(),
        "quantities": tallies["kinds"].total(),
        "encoder": snapshot.header.encoder,
        "encoder_revision": snapshot.header.encoder_revision or None,
        "dimensions": snapshot.header.dimensions,
        "extractor_version": snapshot.header.extractor_version,
        "stemmers": snapshot.header.stemmers or None,
        "settings": snapshot.header.settings.to_dict(),
        **{name: dict(tally.most_common()) for name, tally in tallies.items()},
    }
