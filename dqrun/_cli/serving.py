"""The command that opens the console."""

import json
import signal
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import dqrun
from dqrun._cli.common import cli, with_shared_options
from dqrun._cli.terminal import message


@with_shared_options
@cli.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs OpenID Connect.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Default: a loopback console.url's, or 8765. 0 takes a free one.",
)
@click.option("--watch", is_flag=True, help="Also run the feeds as files arrive, and send the notices.")
@click.option("--open", "opens", is_flag=True, help="Open it in a browser.")
def serve(as_json: bool, opens: bool, **options: Any) -> None:
    """Open the console: the report, live, with a steward's decisions in it.

    It prints its address once it listens. Ctrl-C lets the work in hand finish, and a second one does not wait.

    \b
    dqrun serve --watch
    """

    def announce(address: str) -> None:
        click.echo(json.dumps({"address": address}) if as_json else address)
        if opens:
            # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with _stopped_by_signals() as stop:
        dqrun.serve(**options, on_ready=announce, on_news=lambda news: click.echo(message(news), err=True), stop=stop)


@contextmanager
def _stopped_by_signals() -> Iterator[threading.Event]:
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    earlier = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
