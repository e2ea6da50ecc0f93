"""Masks the strings inside Python's containers, for the library."""

from __future__ import annotations

import copy
import dataclasses
from collections import UserList, UserString, deque
from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, TypeAlias

from secretgate.engine.finding import Finding
from secretgate.engine.masks import MASK_START
from secretgate.policy.flattened import MAX_DEPTH, FlattenedJson
from secretgate.system import SecretgateError

StringMap: TypeAlias = Callable[[str, str], str]  # given a string and the key that it stands under

_VIEWS = (KeysView, ValuesView, ItemsView)
_SHORTEST_SECRET_KEY = 16  # a shorter key is a name, and only tells what its value is


def masked_copy(
    value: object, find: Callable[[str], list[Finding]], tag: Callable[[str], str]
) -> Any:
    """All the strings are searched as one text, each beside its key."""
    leaves: list[dict[str, str] | str] = []

    def collect(string: str, key: str) -> str:
        leaves.append({key: string} if key else string)
        return string

    twin = _rebuilt(value, collect, "", 0)
    flat = FlattenedJson(leaves)
    masks = [
        (start, end, f"{MASK_START}{finding.rule}:{tag(finding.value(flat.text))}]")
        for finding in find(flat.text)
        for start, end in finding.parts
    ]
    if not masks:
        return twin
    masked: Any = flat.replaced(masks)
    strings = (leaf if isinstance(leaf, str) else leaf.popitem()[1] for leaf in masked)
    return _rebuilt(value, lambda string, key: next(strings), "", 0)


def _rebuilt(value: Any, rewrite: StringMap, key: str, depth: int) -> Any:
    if isinstance(value, str):
        changed = rewrite(value, key)
        return value if changed == value else changed  # an enum's member stays one
    if isinstance(value, BaseException | PurePath | UserString):  # text in all but their type
        text = str(value)
        return value if (changed := rewrite(text, key)) == text else changed
    if isinstance(value, bytes | bytearray):
        text = rewrite(value.decode("utf-8", "surrogateescape"), key)
        return type(value)(text.encode("utf-8", "surrogateescape"))
    if depth > MAX_DEPTH:
        raise SecretgateError(f"the data holds itself, or is nested over {MAX_DEPTH} levels deep")

    def item(inner: object, name: object = key) -> Any:
        name = name.decode("latin-1") if isinstance(name, bytes) else name
        return _rebuilt(inner, rewrite, name if isinstance(name, str) else key, depth + 1)

    if isinstance(value, Mapping):
        # `{"password": {"value": ...}}` has its name above it, unless one stands beside it.
        names: dict[object, str] = {"value": key} if key and not {"name", "key"} & {*value} else {}
        pairs = [
            (_key(name, rewrite, depth), item(inner, names.get(name, name)))
            for name, inner in value.items()
        ]
        return _mapping_like(value, pairs)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        twin = copy.copy(value)
        for name in (field.name for field in dataclasses.fields(value)):
            object.__setattr__(twin, name, item(getattr(value, name, None), name))
        return twin
    if isinstance(value, SimpleNamespace):
        return SimpleNamespace(**item(vars(value)))
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(item, value, value._fields))
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str | bytes):
        return item(value[0]), item(value[1], value[0])  # as headers are listed
    for kind in (list, tuple, set, frozenset, deque, UserList):
        if isinstance(value, kind):
            return kind(map(item, value, _item_names(value, key)))
    return [*map(item, value)] if isinstance(value, _VIEWS) else value


def _item_names(items: Iterable[object], key: str) -> Iterator[str]:
    """In a command's arguments, `--password` names the item after it."""
    yield key
    for item in items:
        is_option = isinstance(item, str) and item.startswith("--") and "=" not in item
        yield str(item)[2:] if is_option else key


def _key(name: object, rewrite: StringMap, depth: int) -> object:
    is_name = isinstance(name, str | bytes) and len(name) < _SHORTEST_SECRET_KEY
    return name if is_name else _rebuilt(name, rewrite, "", depth + 1)


def _mapping_like(mapping: Mapping[Any, Any], pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """A dict keeps its class. A copy of another mapping, such as `os.environ`, could be live."""
    twin = copy.copy(mapping) if isinstance(mapping, dict) else {}
    twin.clear()
    for name, value in pairs:
        twin[name] = value
    return twin
