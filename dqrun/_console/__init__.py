"""The console: the report, live, with a steward's decisions in it."""

from collections.abc import Callable
from importlib.util import find_spec
from threading import Event
from typing import Unpack

from dqrun._errors import DqrunError
from dqrun._options import Options


def serve(
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    watch: bool = False,
    on_ready: Callable[[str], object] = print,
    on_news: Callable[[str], object] | None = None,
    stop: Event | None = None,
    **options: Unpack[Options],
) -> None:
    """Serve the console until `stop` is set. With `watch`, it also runs the feeds and sends the notices.

    `on_ready` gets the address once it listens, and `on_news` a line for each batch, deployed change and new error.
    """
    if not all(map(find_spec, ("authlib", "cheroot", "flask"))):
        raise DqrunError("The console needs dqrun's extra `console`: pip install authlib cheroot flask openpyxl xlrd")
    from dqrun._console.serving import serve_console

    serve_console(options, host, port, watch, on_ready, on_news or (lambda news: None), stop or Event())
