"""Elasticsearch and OpenSearch, through the bulk API that they share."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests

from dqrun._config.destinations import Sink
from dqrun._config.loading import fill_env_vars
from dqrun._notices.dispatch import Request, Undelivered
from dqrun._notices.documents import MAPPINGS, Document

_BULK_BYTES = 1 << 20
_REMEDIES = {401: ". Check its credentials", 403: ". Let its user write to the indices"}


class SearchIndex:
    def __init__(self, sink: Sink, timeout_seconds: float) -> None:
        url = fill_env_vars(sink.url).strip()
        if urlsplit(url).scheme not in ("http", "https"):
            raise Undelivered("its url must start with https:// or http://")
        self._url, self._prefix, self._timeout = url.rstrip("/"), sink.index, timeout_seconds + 1
        self._created: set[str] = set()
        self._verify = fill_env_vars(sink.ca_file) if sink.ca_file else True
        self._session = requests.Session()
        if sink.api_key:
            self._session.headers["Authorization"] = f"ApiKey {fill_env_vars(sink.api_key)}"
        elif sink.username:
            login = fill_env_vars(sink.username).encode(), fill_env_vars(sink.password or "").encode()
            self._session.auth = requests.auth.HTTPBasicAuth(*login)

    def requests_for(self, documents: Iterable[Document]) -> Iterator[Request]:
        body = bytearray()
        for view, document_id, fields in documents:
            index = f"{self._prefix}-{view.replace('_', '-')}"
            if index not in self._created:
                yield partial(self._create, index)
            action = {"index": {"_index": index, "_id": document_id}}
            body += f"{json.dumps(action)}\n{json.dumps(fields)}\n".encode()
            if len(body) >= _BULK_BYTES:
                yield partial(self._bulk, bytes(body))
                body.clear()
        if body:
            yield partial(self._bulk, bytes(body))

    def _create(self, index: str) -> None:
        # 400: it is there already, or is an alias. 403: the user may only write, so someone else makes the indices.
        self._ask("PUT", index, json.dumps({"mappings": MAPPINGS}).encode(), "application/json", (200, 400, 403))
        self._created.add(index)

    def _bulk(self, body: bytes) -> None:
        """The answer is 200 even when every document in it was refused."""
        answer = self._ask("POST", "_bulk", body, "application/x-ndjson", (200,))
        try:
            items: list[dict[str, Any]] = [item["index"] for item in answer.json()["items"]]
        except (ValueError, LookupError, TypeError):
            items = []
        if len(items) != body.count(b"\n") // 2:
            raise Undelivered("its answer is not that of the bulk API. Check that its url is the cluster's own")
        # Only an error's type: its reason quotes the document.
        refused = Counter((item["_index"], item["error"]["type"]) for item in items if item.get("error"))
        if refused:
            kinds = ", ".join(f"{count:,} for {index} ({kind})" for (index, kind), count in refused.items())
            raise Undelivered(f"it refused {refused.total():,} of {len(items):,} documents: {kinds}")

    def _ask(self, method: str, path: str, body: bytes, kind: str, expected: tuple[int, ...]) -> requests.Response:
        try:
            answer = self._session.request(
                method,
                f"{self._url}/{path}",
                data=body,
                headers={"Content-Type": kind},
                timeout=self._timeout,
                verify=self._verify,
                allow_redirects=False,
            )
        except requests.exceptions.SSLError:
            raise Undelivered("no trusted TLS connection was made. Name its certificate authority in ca_file") from None
        except requests.RequestException:
            raise Undelivered("it could not be reached. Check its url") from None
        except OSError:
            raise Undelivered("its ca_file cannot be read. Check the path") from None
        if answer.status_code not in expected:
            raise Undelivered(f"it answered HTTP {answer.status_code}{_REMEDIES.get(answer.status_code, '')}")
        return answer
