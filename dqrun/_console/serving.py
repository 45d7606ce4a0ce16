"""Starting and stopping. The server has threads of its own, and the caller's does all the work in the warehouse."""

import threading
from collections.abc import Callable
from urllib.parse import urlsplit

from cheroot.wsgi import Server

from dqrun._config.console import Console, is_loopback, is_private
from dqrun._config.loading import load_settings
from dqrun._console.app import make_app
from dqrun._console.lookout import Lookout
from dqrun._console.sign_in import ByProvider, ByToken
from dqrun._console.worker import Worker
from dqrun._errors import DqrunError
from dqrun._options import Options, project_root, with_defaults
from dqrun._session import Session

# A request waits a moment for the worker, so there are more than there are cores.
_THREADS = 32


def serve_console(
    options: Options,
    host: str,
    port: int | None,
    watch: bool,
    on_ready: Callable[[str], object],
    on_news: Callable[[str], object],
    stop: threading.Event,
) -> None:
    options = with_defaults(options)
    root = project_root(options)
    settings = load_settings(root).console
    _require_sign_in(settings, host)
    sign_in = ByProvider(settings, settings.oidc) if settings.oidc else ByToken()
    worker = Worker(options.get("session") or Session(**options), on_news)
    lookout = Lookout(worker, root, settings, watch)

    server = _listen(host, _usual_port(settings) if port is None else port, settings)
    try:
        lookout.look_first()
        origin = settings.url or f"http://{f'[{host}]' if ':' in host else host}:{server.bind_addr[1]}"
        server.wsgi_app = make_app(worker, lookout, sign_in, origin)
        threading.Thread(target=server.serve, name="dqrun console", daemon=True).start()
        on_ready(sign_in.address(origin))
        while not stop.is_set():
            worker.work()
            lookout.tend()
    finally:
        server.stop()
    worker.finish_decisions()


def _require_sign_in(settings: Console, host: str) -> None:
    is_local = is_loopback(host) and (not settings.url or is_private(settings.url.replace("https:", "http:")))
    if not is_local and not settings.oidc:
        raise DqrunError(
            f"At {host if not is_loopback(host) else settings.url} other machines could reach the console, so people "
            "must sign in. Add console.oidc to dqrun.yml, or stay on 127.0.0.1. See docs/console.md."
        )
    if not is_local and not (settings.url and is_private(settings.url)):
        raise DqrunError(
            "Set console.url in dqrun.yml to the https address that people will open, and put a proxy that does TLS "
            "before the console. See docs/console.md."
        )


def _usual_port(settings: Console) -> int:
    """Any other address than plain loopback is a proxy's, whose port is not the console's."""
    url = urlsplit(settings.url or "")
    return (url.scheme == "http" and is_loopback(url.hostname) and url.port) or 8765


def _listen(host: str, port: int, settings: Console) -> Server:
    server = Server((host, port), lambda *_: [], _THREADS, server_name="dqrun", request_queue_size=128)
    server.max_request_header_size = 65536
    # The server reads what the application has refused, so it needs a limit too. The application's words are kinder.
    server.max_request_body_size = int((settings.upload_limit_mb + 1) * 1_000_000)
    try:
        server.prepare()
    except OSError as error:
        raise DqrunError(f"Cannot listen on {host}, port {port}: {error}. Give another with --port.") from error
    return server
