"""A real mail server and real HTTP endpoints, on loopback."""

import email
import email.policy
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from support.warehouses import free_port

# So that a busy machine is not taken for a hung server.
PATIENT = {"timeout_seconds": 60}


class Endpoint:
    """`status` is what it answers. With None it sends a byte now and then and never ends, which no socket times out."""

    def __init__(self):
        self.status, self.answer, self.requests, self.accepted = 200, b"ok", [], []
        self.closing, self.was_asked, self.may_answer = (threading.Event() for _ in range(3))
        self.may_answer.set()
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                endpoint.requests.append((self.path, self.headers, body))
                endpoint.was_asked.set()
                endpoint.may_answer.wait()
                if endpoint.status is None:
                    with suppress(OSError):
                        self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Endless: ")
                        while not endpoint.closing.wait(0.2):
                            self.wfile.write(b".")
                    return
                if endpoint.status == 200:
                    endpoint.accepted.append(body)
                self.send_response(endpoint.status)
                self.send_header("Content-Length", str(len(endpoint.answer)))
                self.end_headers()
                self.wfile.write(endpoint.answer)

            do_PUT = do_POST

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def entry(self, **settings):
        return {"url": f"json://{self.address}/hook"} | PATIENT | settings

    def take(self):
        """The notices accepted since the last call, as (title, text)."""
        bodies, self.accepted = self.accepted, []
        return [(notice["title"], notice["message"]) for notice in map(json.loads, bodies)]

    def titles(self):
        return [title for title, _ in self.take()]

    def close(self):
        self.closing.set()
        self.may_answer.set()
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def endpoints():
    made = [Endpoint() for _ in range(3)]
    yield made
    for each in made:
        each.close()


@pytest.fixture
def hook(endpoints):
    return endpoints[0]


class Mailbox:
    def __init__(self):
        self.messages, self.recipients, self.port = [], [], free_port()

    def entry(self, **settings):
        url = f"mailto://127.0.0.1:{self.port}?from=dqrun@example.com&to=steward@example.com"
        return {"url": url} | PATIENT | settings

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=box.port, server_hostname="localhost", ready_timeout=60)
    server.start()
    yield box
    server.stop()


@pytest.fixture
def people(duckdb_project):
    """people(**settings) gives a project with the feed `people`."""

    def make(control=None, **settings):
        feed = {
            "data_source": "test",
            "files": "landing/*.csv",
            "key": "id",
            "columns": {"id": "integer", "name": "text"},
        }
        duckdb_project.settings(feeds={"people": feed | ({"control": control} if control else {})}, **settings)
        return duckdb_project

    return make
