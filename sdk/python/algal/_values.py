"""Python's richer values as the plain ones of JSON."""

import sys
from collections.abc import Mapping
from enum import Enum
from typing import Any


def plain(value: Any) -> Any:
    """Takes one step towards JSON, or gives `value` itself if there is none. The native half does the rest."""
    kind = type(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(kind, "model_dump"):
        # Its JSON mode would turn a NaN into null.
        return value.model_dump(by_alias=True)
    if hasattr(kind, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if _is_a(value, "datetime", "date") or _is_a(value, "datetime", "time"):
        return value.isoformat()
    if _is_a(value, "uuid", "UUID") or _is_a(value, "pydantic.networks", "AnyUrl"):
        return str(value)
    if _is_a(value, "numpy", "generic") or _is_a(value, "numpy", "ndarray"):
        return value.tolist()
    return value


def _is_a(value: object, module: str, name: str) -> bool:
    """Imports nothing: there can be no such value unless its module is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
