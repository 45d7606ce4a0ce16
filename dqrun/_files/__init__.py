"""Reading delivered files and writing validated ones.

Names are imported on first use, so that commands which read no data file do not pay for pyarrow.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dqrun._files.control import ControlField, read_control_file
    from dqrun._files.delivery import Delivery, read_delivery
    from dqrun._files.source import file_hash
    from dqrun._files.writing import write_control_file, write_rows

__all__ = [
    "ControlField",
    "Delivery",
    "file_hash",
    "read_control_file",
    "read_delivery",
    "write_control_file",
    "write_rows",
]

_MODULES = {
    "ControlField": "control",
    "Delivery": "delivery",
    "file_hash": "source",
    "read_control_file": "control",
    "read_delivery": "delivery",
    "write_control_file": "writing",
    "write_rows": "writing",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
