"""Sends writes in bulk requests, and sends again those that a busy cluster turned away.

opensearch-py's `streaming_bulk` promises less: it retries only 429, gives up on a request that is too large, and does
not notice a reply that leaves documents out.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from numseek.engine.backends.opensearch.client import PASSING_STATUSES, Client, Json, to_line
from numseek.engine.backends.opensearch.documents import stored_id
from numseek.indexer.errors import NumseekError
from numseek.indexer.retries import attempts

REQUEST_BYTES = 4_000_000
_CONFLICT, _TOO_LARGE = 409, 413
_REPLY_FIELDS = "error,items.*.status,items.*.result,items.*.error"


class Action(NamedTuple):
    """A document's id, and its lines in a bulk request."""

    id: str
    lines: bytes


def indexing(id_: str, source: Json, version: Json) -> Action:
    """Adds or replaces a document. Given a version, it replaces only that, and otherwise does nothing."""
    return Action(id_, to_line({"index": {"_id": stored_id(id_), **version}}) + to_line(source))


def deleting(id_: str) -> Action:
    """Removes a document."""
    return Action(id_, to_line({"delete": {"_id": stored_id(id_)}}))


class Bulk:
    """`rejected` has the cluster's reason for each id whose latest action it would not take.

    `overtaken` has the ids whose action named a version that is no longer the latest.
    """

    def __init__(self, client: Client) -> None:
        self.rejected: dict[str, str] = {}
        self.overtaken: list[str] = []
        self.deleted = 0
        self._client = client

    def send(self, actions: Iterable[Action]) -> None:
        """Return once each action is either durable or rejected. The actions have distinct ids."""
        for pending in _requests(actions):
            for _ in attempts(self._client.address.timeout):
                if not (pending := self._try(pending)):
                    break

    def _try(self, actions: list[Action]) -> list[Action]:
        """Send the actions once, and return those that are worth sending again."""
        client, body = self._client, b"".join(action.lines for action in actions)
        # The cluster gives up on a missing shard before this side gives up on the cluster, and so can say why.
        params = {"filter_path": _REPLY_FIELDS, "timeout": f"{client.address.timeout * 500}ms"}
        status, reply = client.request("POST", "/{index}/_bulk", body, params=params, accept=[_TOO_LARGE])
        if status == _TOO_LARGE:
            if len(actions) > 1:
                return self._try(actions[: len(actions) // 2]) + self._try(actions[len(actions) // 2 :])
            self.rejected[actions[0].id] = "larger than the cluster's http.max_content_length"
            return []
        if len(reply.get("items", ())) != len(actions):
            raise NumseekError(f"the cluster at {client.address.location} did not answer for every document")
        again = []
        for action, item in zip(actions, reply["items"], strict=True):
            (outcome,) = item.values()
            if "error" not in outcome or outcome["status"] == _CONFLICT:
                self.rejected.pop(action.id, None)
                self.overtaken += [action.id] * (outcome["status"] == _CONFLICT)
                self.deleted += outcome.get("result") == "deleted"
                continue
            reason = client.reason(outcome["error"])
            if "security_exception" in reason:
                raise client.refusal(outcome["status"], outcome)
            self.rejected[action.id] = reason
            # A node that dies with a request in hand is reported as an internal error.
            if outcome["status"] in PASSING_STATUSES or "node_" in reason.partition(":")[0]:
                again.append(action)
        return again


def _requests(actions: Iterable[Action]) -> Iterator[list[Action]]:
    request: list[Action] = []
    size = 0
    for action in actions:
        if request and size + len(action.lines) > REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(action)
        size += len(action.lines)
    if request:
        yield request
