"""How hosts find the files that they send to the model by themselves."""

from __future__ import annotations

from secretgate.rules.pattern import lazy
from secretgate.system import paths
from secretgate.system.text import read_searchable

_MENTION = lazy(r'(?<![\w@])@(?:"([^"\n]+)"|((?:\\ |\S)+))')
_LONGEST_PATH = 4096  # no system takes a longer one


def lineage(folder: str, top: str = "/") -> list[str]:
    """`folder`, then each of its parents as far as `top`."""
    found = [folder]
    while found[-1] not in (top, "/"):
        found.append(paths.parent(found[-1]))
    return found


def mentioned(text: str, folder: str, home: str) -> list[str]:
    """The files that `@path` or `@"path"` names. Punctuation or `#L1-9` may follow it."""
    spellings: dict[str, None] = {}
    for match in _MENTION.finditer(text) if "@" in text else ():
        name = (match[1] or match[2])[:_LONGEST_PATH]
        if name.startswith("~/"):
            name = home + name[1:]
        bare = name.partition("#")[0].replace("\\ ", " ")
        spellings |= dict.fromkeys((name, bare, bare.rstrip(".,;:!?)]}'\"`*>")))
    found = (paths.absolute(spelling, folder) for spelling in spellings if spelling)
    return list(dict.fromkeys(filter(paths.exists, found)))


def with_imports(starts: list[str], home: str) -> list[str]:
    """Those of these files that exist, and the ones that they import with `@path`."""
    found = dict.fromkeys(filter(paths.exists, starts))
    latest = list(found)
    while latest:
        texts = [(_without_code(read_searchable(path)), path) for path in latest]
        named = [name for text, path in texts for name in mentioned(text, paths.parent(path), home)]
        latest = [name for name in dict.fromkeys(named) if name not in found]
        found |= dict.fromkeys(latest)
    return list(found)


def _without_code(markdown: str) -> str:
    """An `@path` between backticks imports nothing."""
    return " ".join(markdown.replace("```", "`").split("`")[::2])
