"""Remembers what dbt works out anew in every process: compiled macros, and the JSON schemas of its own classes.

Each entry is found by a hash of everything that it was made from, so none can be stale. A cache that cannot be read or
written costs only time. Profiles and variables are never cached, so no secret reaches the disk.
"""

import hashlib
import json
import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import jinja2
from dbt_common.clients import jinja as dbt_jinja

_ABSENT = object()
_schemas: dict[type, Any] = {}


@contextmanager
def caches_in(folder: Path) -> Iterator[None]:
    """dbt is left as it was found, for programs that use it beside dqrun."""
    # Each shortcut is made from what it replaces.
    shortcuts: dict[str, Callable[[Any], Any]] = {
        "clients.jinja:TemplateCache.get_node_template": lambda _: (
            lambda templates, macro: _template(templates, folder, macro)
        ),
        "clients.jinja:BaseMacroGenerator.get_macro": lambda load: lambda generator: _loaded_macro(generator, load),
        "clients.jinja:MacroFuzzEnvironment.parse": lambda _: staticmethod(_syntax_tree),
        "dataclass_schema:dbtClassMixin.json_schema": lambda old: classmethod(partial(_schema, folder, old.__func__)),
        # dbt reads the source of every frame on the stack to name the adapter in a notice that dqrun does not show.
        "behavior_flags:BehaviorFlagRendered._default_source": lambda _: staticmethod(lambda: "dbt.adapters"),
    }
    with ExitStack() as undo:
        for place, shortcut_for in shortcuts.items():
            path, _, name = place.rpartition(".")
            # These names are dbt's own. A version without one is only slower.
            with suppress(ImportError, AttributeError):
                owner = pkgutil.resolve_name(f"dbt_common.{path}")
                shortcut = shortcut_for(getattr(owner, name))
                if name in vars(owner):
                    undo.callback(setattr, owner, name, vars(owner)[name])
                else:
                    undo.callback(delattr, owner, name)
                setattr(owner, name, shortcut)
        yield


@cache
def _environment() -> jinja2.Environment:
    return dbt_jinja.get_environment()


@lru_cache(maxsize=4096)
def _syntax_tree(source: str) -> jinja2.nodes.Template:
    """A full parse reads each macro twice, and changes neither tree."""
    return jinja2.Environment.parse(_environment(), source)


def _template(templates: Any, folder: Path, macro: Any) -> jinja2.Template:
    source, known = macro.macro_sql, vars(templates).setdefault("file_cache", {})
    if source not in known:
        environment = _environment()
        path = folder / _key(source)
        bucket = jinja2.bccache.Bucket(environment, path.name, path.name)
        with suppress(Exception):
            bucket.bytecode_from_string(path.read_bytes())
        if bucket.code is None:
            with dbt_jinja.catch_jinja(macro):
                bucket.code = environment.compile(source)
            _keep(path, bucket.bytecode_to_string())
        known[source] = environment.template_class.from_code(environment, bucket.code, environment.make_globals({}))
    return known[source]


def _loaded_macro(generator: Any, load: Callable[[Any], Any]) -> Any:
    """dbt runs a macro's definition again before every call. Its names are looked up at each call either way."""
    if getattr(generator, "dqrun_context", _ABSENT) is not generator.context:
        generator.dqrun_macro, generator.dqrun_context = load(generator), generator.context
    return generator.dqrun_macro


def _schema(folder: Path, build: Callable[[type], Any], owner: type) -> Any:
    if owner not in _schemas:
        path = folder / _key(owner.__module__, owner.__qualname__, *map(_installed, _modules_of(owner)))
        try:
            _schemas[owner] = json.loads(path.read_bytes())
        except (OSError, ValueError):
            _schemas[owner] = build(owner)
            with suppress(TypeError):
                _keep(path, json.dumps(_schemas[owner]).encode())
    return _schemas[owner]


def _modules_of(owner: type) -> list[str]:
    return [*(each.__module__ for each in owner.__mro__), "dbt.version", "dbt.adapters.factory", "mashumaro"]


@cache
def _installed(module: str) -> str:
    """Changes whenever the module's distribution is installed anew. Asking for its version takes longer."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return f"{file} {Path(file).stat().st_ctime_ns}" if file else module


def _key(*parts: str) -> str:
    makers = (sys.version, _installed("jinja2"), _installed(dbt_jinja.__name__))
    return hashlib.sha256(json.dumps([*makers, *parts]).encode()).hexdigest()[:32]


def _keep(path: Path, content: bytes) -> None:
    partial = path.with_suffix(f".{uuid4().hex}")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
