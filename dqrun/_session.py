"""A project that stays open for many commands."""

from typing import TYPE_CHECKING, Self, Unpack

from dqrun._errors import DqrunError
from dqrun._options import Options, profiles_folder, project_root

if TYPE_CHECKING:
    from dqrun._warehouse.parse import Parse


class Session:
    """Give it to any function as `session`. Its options are then that function's defaults.

    It keeps dbt's parse until the project changes, and never changes the working folder. Between commands it holds no
    connection, transaction or lock.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        # The folders are settled now, so that the caller may go elsewhere.
        root = project_root(options)
        profiles = profiles_folder(options, root)
        self._options: Options = {**options, "project_dir": root}
        if profiles != root or options.get("profiles_dir"):
            self._options["profiles_dir"] = profiles
        self._parse: Parse | None = None
        self._is_closed = False

    def close(self) -> None:
        self._parse, self._is_closed = None, True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _defaults(self) -> Options:
        if self._is_closed:
            raise DqrunError("This session is closed. Open another with dqrun.Session(...).")
        return self._options
