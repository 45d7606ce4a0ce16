"""The stores that one command uses."""

from pathlib import Path

from dqrun._config.urls import parse_url
from dqrun._folders import work_folder
from dqrun._stores.any_path import AnyPath
from dqrun._stores.copies import Copies
from dqrun._stores.remote_path import RemotePath
from dqrun._stores.sftp import SftpStore
from dqrun._stores.store import Store


class Stores:
    """Each is connected to when it is first asked something."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stores: dict[tuple[str, str], Store] = {}
        self.copies = Copies(work_folder(root) / "spool")

    def path(self, text: str) -> AnyPath:
        """Of a URL, or of a local path, which may be relative to the project."""
        url = parse_url(text)
        if not url:
            return self._root / text
        kind = SftpStore if url.scheme == "sftp" else Store
        store = self._stores.setdefault((url.scheme, url.host), kind(url.scheme, url.host))
        return RemotePath(store, "/", self.copies) / url.path.lstrip("/")

    def close(self) -> None:
        self.copies.drop()
        self.copies.sweep()
        for store in self._stores.values():
            store.close()
