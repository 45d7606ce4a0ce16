"""dbt defines some 500 serializable classes, and mashumaro writes four methods for each as it is defined. A run calls
few of them, so while dbt is imported the writing is put off until a method is first asked for."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any


@contextmanager
def serializers_deferred() -> Iterator[None]:
    with ExitStack() as undo:
        # These names are mashumaro's own. A version without them is only slower.
        with suppress(ImportError, AttributeError):
            mixin, builder = import_module("mashumaro.mixins.dict"), import_module("mashumaro.core.meta.code.builder")
            for verb in ("pack", "unpack"):
                name, name_of = f"compile_mixin_{verb}er", getattr(builder.CodeBuilder, f"get_{verb}_method_name")
                if hasattr(name_of(), "public"):
                    undo.callback(setattr, mixin, name, getattr(mixin, name))
                    setattr(mixin, name, partial(_defer, getattr(mixin, name), name_of))
        yield


def _defer(write: Callable[..., None], name_of: Callable[..., Any], owner: type, **options: Any) -> None:
    # Only a class that asks for lazy compilation is sure to get the same methods later as now.
    if not getattr(getattr(owner, "Config", None), "lazy_compilation", False):
        write(owner, **options)
        return
    name = name_of(**{key: value for key, value in options.items() if key in ("format_name", "encoder", "decoder")})
    for each in (str(name), name.public):
        setattr(owner, each, _Unwritten(owner, each, partial(write, owner, **options)))


class _Unwritten:
    def __init__(self, owner: type, name: str, write: Callable[[], None]) -> None:
        self._owner, self._name, self._write = owner, name, write

    def __get__(self, instance: Any, kind: type | None = None) -> Any:
        self._write()
        return vars(self._owner)[self._name].__get__(instance, kind)
