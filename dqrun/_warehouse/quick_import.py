"""dbt defines some 500 serializable classes, and mashumaro writes four methods for each as it is defined. A run calls
few of them, so while dbt is imported the writing is put off until a method is first asked for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from mashumaro.core.meta.code.builder import CodeBuilder
from mashumaro.mixins import dict as mixin


@contextmanager
def serializers_deferred() -> Iterator[None]:
    packer, unpacker = mixin.compile_mixin_packer, mixin.compile_mixin_unpacker
    mixin.compile_mixin_packer = partial(_defer, packer, CodeBuilder.get_pack_method_name)
    mixin.compile_mixin_unpacker = partial(_defer, unpacker, CodeBuilder.get_unpack_method_name)
    try:
        yield
    finally:
        mixin.compile_mixin_packer, mixin.compile_mixin_unpacker = packer, unpacker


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
