"""Creates an index, with as many copies as the cluster insists on."""

import re

from numseek.engine.backends.opensearch import schema
from numseek.engine.backends.opensearch.client import Client

# A cluster that enforces zone awareness wants a copy for each zone. Only its administrators may ask how many that is.
_ZONES = re.compile(r"auto expand to be a multiple of total awareness attributes \[(\d+)\]")


def create_index(client: Client) -> None:
    """Return once the index is there, whichever writer made it."""
    definition = schema.definition(client.address)
    status, reply = client.request("PUT", "/{index}", definition, accept=[400])
    if zones := _ZONES.search(client.reason(reply.get("error"))):
        definition["settings"]["index"]["auto_expand_replicas"] = f"0-{int(zones[1]) - 1}"
        status, reply = client.request("PUT", "/{index}", definition, accept=[400])
    # Another writer may have been first, which is fine if the index is numseek's.
    if status == 400 and not schema.exists(client):
        raise client.refusal(status, reply)
    # Creation waits for the shards to start only for the writer that won, and searches fail until they have.
    client.search({"size": 0})
