"""The runner's one way into dbt.

One lasts for a command. The project is parsed once, or not at all when an earlier parse still holds. Macros then run on
one connection that stays open, not as a dbt invocation each, so that a lock, a bulk load and the macros' own statements
share its transaction.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from dqrun._errors import DqrunError
from dqrun._folders import work_folder
from dqrun._options import Options
from dqrun._version import __version__
from dqrun._warehouse.collector import collector_paused
from dqrun._warehouse.engine import engine_class
from dqrun._warehouse.parse import Parse
from dqrun._warehouse.patches import caches_in, serializers_deferred

with collector_paused("import"), serializers_deferred():
    from dbt.adapters.contracts.connection import Connection, ConnectionState, Identifier
    from dbt.adapters.factory import FACTORY, reset_adapters
    from dbt.cli.main import dbtRunner
    from dbt_common.exceptions import CompilationError

_ADAPTER_EXTRAS = {
    "spark": "'dbt-spark[PyHive,session]' pyspark",
    "trino": "dbt-trino",
    "snowflake": "dbt-snowflake",
    "bigquery": "dbt-bigquery",
}


class DbtSession:
    def __init__(self, root: Path, profiles: Path | None, options: Options, earlier: Parse | None = None) -> None:
        self.root = root
        variables = options.get("vars")
        given = {
            "--project-dir": root,
            "--profiles-dir": profiles,
            "--target": options.get("target"),
            "--vars": variables if isinstance(variables, str | None) else json.dumps(dict(variables), default=str),
            # A target path of its own keeps the user's run_results.json, which `dbt retry` reads.
            "--target-path": work_folder(root),
            "--log-level": "debug" if options.get("verbose") else "none",
            "--log-level-file": "none",
        }
        self._flags = [part for flag, value in given.items() if value for part in (flag, str(value))]
        self._flags += ["--no-write-json", "--no-send-anonymous-usage-stats"]
        self._is_elsewhere = bool(options.get("session"))
        self._connected = ExitStack()
        self._bound: tuple[dict[str, Any], Any] | None = None
        with ExitStack() as caches, collector_paused("parse"):
            caches.enter_context(caches_in(work_folder(root) / "cache"))
            self.parse = self._load(earlier)
            self._anchor_paths()
            self._caches = caches.pop_all()
        self.adapter_type: str = self._adapter.type()
        self.target_name: str = self._adapter.config.target_name
        self.project_name: str = self._adapter.config.project_name
        self.model_configs: dict[str, Any] = self._adapter.config.models

    @property
    def credentials(self) -> Any:
        return self._adapter.config.credentials

    @property
    def connections(self) -> Any:
        return self._adapter.connections

    def connect(self) -> Any:
        """Returns the driver's connection."""
        self.disconnect()
        self._connected.enter_context(self._adapter.connection_named("dqrun"))
        return self._adapter.connections.get_thread_connection().handle

    def disconnect(self) -> None:
        with suppress(Exception):  # A lost connection cannot be closed, and has been reported.
            self._connected.close()

    def close(self) -> None:
        self._caches.close()
        self.disconnect()
        with suppress(Exception):
            reset_adapters()
        # dbt-duckdb keeps its file, and the lock on it, until told otherwise.
        getattr(self._adapter.connections, "close_all_connections", lambda: None)()

    @contextmanager
    def second_connection(self) -> Iterator[Any]:
        """A driver's connection that outlives `build`."""
        connection = Connection(Identifier(self.adapter_type), "dqrun lock", self.credentials, ConnectionState.INIT)
        handle = self._adapter.connections.open(connection).handle
        try:
            yield handle
        finally:
            handle.close()

    def call(self, macro: str, context: dict[str, Any], arguments: dict[str, Any]) -> Any:
        """dbt takes longer to bind every macro to a context than most take to run, so the last binding is kept."""
        if not self._bound or self._bound[0] != context:
            macros = self._adapter.execute_macro("_bound_macros", project="dqrun", context_override=context)
            self._bound = context, macros
        with self._adapter.connections.exception_handler(f"macro {macro}"):
            return self._bound[1][macro](**arguments)

    def execute(self, sql: str) -> list[dict[str, Any]]:
        """In the open transaction, with the values that a macro would get."""
        _, table = self._adapter.execute(sql, auto_begin=True, fetch=True)
        names = [name.lower() for name in table.column_names]
        return [dict(zip(names, row, strict=True)) for row in table.rows]

    def table_names(self, database: str | None, schema: str) -> list[str]:
        return [relation.identifier for relation in self._adapter.list_relations(database, schema)]

    def begin(self) -> None:
        if not self._adapter.connections.get_thread_connection().transaction_open:
            self._adapter.connections.begin()

    def rollback(self) -> None:
        with suppress(Exception):  # The error that led here is the one to report.
            self._adapter.connections.rollback_if_open()

    def build(self, selectors: list[str]) -> None:
        """Build seeds and models. It closes the connection."""
        self.disconnect()
        kinds = ["--resource-type", "seed", "--resource-type", "model", "--exclude-resource-type", "test"]
        # All is spelled out, or DBT_ENGINE_EMPTY and its kin, meant for the user's own build, would leave rules out.
        arguments = ["build", "--select", *selectors, *kinds, "--no-empty"]
        self.parse.is_spent = True  # dbt writes compiled SQL into it.

        def on_event(event: Any) -> None:
            # dbt reads the profile anew, and tells what it has found before it connects.
            if event.info.name == "FoundStats":
                self._anchor_paths()

        self._invoke(arguments, self.parse.manifest, on_event)

    @staticmethod
    def message_of_macro(error: Exception) -> str | None:
        """What a macro said when it raised, without dbt's stack of macros. None for any other error."""
        # dbt-spark raises a new error with the text of the old, which it leaves as the context.
        return next((each.msg for each in (error, error.__context__) if isinstance(each, CompilationError)), None)

    def _load(self, earlier: Parse | None) -> Parse:
        if self._is_elsewhere and (load_dotenv := getattr(sys.modules[dbtRunner.__module__], "load_dotenv", None)):
            load_dotenv(self.root / ".env")  # dbt 1.12 looks for it in the working folder.
        if earlier and earlier.holds_for(self._flags):
            # Given a manifest, dbt only sets up its globals, which are another project's or thread's by now.
            self._invoke(["parse"], earlier.manifest)
            return earlier
        started_ns = time.time_ns()
        manifest = self._invoke(["parse"], None)
        self._require_matching_package()
        return Parse(manifest, self._flags, self._adapter.config, started_ns)

    def _anchor_paths(self) -> None:
        if self._is_elsewhere:
            adapter: Any = next(iter(FACTORY.adapters.values()))
            engine_class(adapter.type()).anchor_paths(adapter.config.credentials, self.root)

    def _invoke(self, arguments: list[str], manifest: Any, *listeners: Callable[[Any], None]) -> Any:
        with redirect_stdout(sys.stderr):
            result = dbtRunner(manifest, list(listeners)).invoke([*arguments, *self._flags])
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        for name, packages in _ADAPTER_EXTRAS.items():
            if f"Could not find adapter type {name}!" in str(result.exception):
                raise DqrunError(f"This target needs dqrun's extra `{name}`: pip install {packages}")
        if result.exception:
            raise DqrunError(f"dbt cannot load the project: {str(result.exception).strip()}") from result.exception
        self._adapter: Any = next(iter(FACTORY.adapters.values()))
        self._bound = None
        if not result.success:
            runs: Any = result.result
            messages = [run.message for run in runs if run.status == "error"]
            raise DqrunError("dbt cannot build the rules: " + "\n".join(messages))
        return result.result

    def _require_matching_package(self) -> None:
        package = self._adapter.config.load_dependencies().get("dqrun")
        if package is None:
            raise DqrunError("This dbt project does not have the dqrun package. Add it: dqrun init")
        if str(package.version) != __version__:
            raise DqrunError(
                f"The project has version {package.version} of the dqrun dbt package, and this runner is "
                f"{__version__}. Run `dqrun init` to renew a vendored copy, or change the revision in packages.yml."
            )
