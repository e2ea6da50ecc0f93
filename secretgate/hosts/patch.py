"""Works out each file as apply_patch would leave it: Codex's tool, which other hosts copy."""

from __future__ import annotations

from secretgate.engine.masks import MASK_START
from secretgate.policy.call import Change, Rewrite
from secretgate.rules.pattern import lazy
from secretgate.system import files, paths

_ADD, _DELETE, _UPDATE = _HEADERS = ("*** Add File:", "*** Delete File:", "*** Update File:")
_BEGIN, _END = "*** Begin Patch", "*** End Patch"
_MOVE, _END_OF_FILE = "*** Move to:", "*** End of File"
_IN_COMMAND = lazy(
    r"""(?s)(?:cd (?P<folder>[\w./-]+) && )?apply_patch ?<< ?(?P<quote>['"]?)(?P<word>\w+)"""
    r"\g<quote>\n(?P<patch>\*\*\* Begin Patch\n\*\*\* .*)\n\g<word>"
)
# Codex finds a hunk's lines as they are, or else by ever looser comparisons.
_COMPARISONS = (str, str.rstrip, str.strip)


class _Hunk:
    def __init__(self, heading: str) -> None:
        self.heading = heading  # a line that comes somewhere before it
        self.old: list[str] = []
        self.new: list[str] = []
        self.at_end = False


def changes_of(patch: str, cwd: str) -> list[Change]:
    """Empty if this is no patch at all."""
    changes = []
    written: dict[str, str] = {}
    for header, name, body in _sections(patch):
        if header == _DELETE:
            change = Change(name)
        elif header == _ADD:
            change = Change(name, "".join(f"{line.removeprefix('+')}\n" for line in body))
        else:
            path = paths.absolute(name, cwd)
            change = _update(name, body, written.get(path) or files.read_text(path) or "")
        written[paths.absolute(change.path, cwd)] = change.content or ""
        changes.append(change)
    return changes


def lone_patch(command: str) -> tuple[str, str] | None:
    """The folder and the patch of a command that does nothing but apply one."""
    match = _IN_COMMAND.fullmatch(command.strip())
    if not match or match["word"] in match["patch"].split("\n"):
        return None
    expands = not match["quote"] and any(sign in match["patch"] for sign in "$`\\")
    return None if expands else (match["folder"] or ".", match["patch"])


def without_quoted_masks(
    patch: str, cwd: str, rewrites: dict[str, Rewrite], *, adds_overwrite: bool = True
) -> str:
    """The patch, with each update that quotes a mask in a form that the host can apply."""
    sections = _sections(patch)
    targets = [paths.absolute(name, cwd) for _, name, _ in sections]
    lines = [_BEGIN]
    for index, (header, name, body) in enumerate(sections):
        path = targets[index]
        if path not in rewrites:
            lines += f"{header} {name}", *body
        elif path not in targets[index + 1 :]:  # the rewrite has all the updates of its file
            section = _rewritten(name, body, files.read_text(path) or "", rewrites[path])
            is_in_the_way = section[0].startswith(_ADD) and not adds_overwrite
            lines += [f"{_DELETE} {name}"] * is_in_the_way + section
    return "\n".join([*lines, _END, ""])


def _rewritten(name: str, body: list[str], before: str, rewrite: Rewrite) -> list[str]:
    """Where masks are only context, the patch may do as well without those lines."""
    shorter = ["@@" if line[:1] in " @" and MASK_START in line else line for line in body]
    shorter = _without_empty_hunks(shorter)
    if _applied(_hunks(shorter), before) == rewrite.restored:
        return [f"{_UPDATE} {name}", *shorter]
    content = rewrite.masked.removesuffix("\n").split("\n") if rewrite.masked else []
    return [f"{_ADD} {name}", *(f"+{line}" for line in content)]


def _without_empty_hunks(body: list[str]) -> list[str]:
    """Codex rejects a hunk with no lines."""
    following = [*body[1:], "@@"]
    ends = ("@@", _END_OF_FILE)
    return [a for a, b in zip(body, following, strict=True) if a != "@@" or not b.startswith(ends)]


def _sections(patch: str) -> list[tuple[str, str, list[str]]]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        # In an update, a leading space marks a line of context, even if it looks like a header.
        marker = line.rstrip() if sections and sections[-1][0] == _UPDATE else line.strip()
        if marker.startswith(_HEADERS):
            header, colon, name = marker.partition(":")
            sections.append((header + colon, name.strip(), []))
        elif sections:
            sections[-1][2].append(line)
    for _, _, body in sections:
        ends = [index for index, line in enumerate(body) if line.rstrip() == _END]
        del body[ends[-1] if ends else len(body) :]
    return sections


def _update(name: str, body: list[str], before: str) -> Change:
    source = None
    if body and body[0].strip().startswith(_MOVE):
        source, name, body = name, body[0].partition(":")[2].strip(), body[1:]
    hunks = _hunks(body)
    content = _applied(hunks, before)
    if content is not None:
        return Change(name, content, source=source)
    # Codex may still find a place that we did not, so judge the new lines all the same.
    edits = [("\n".join(hunk.old), "\n".join(hunk.new), False) for hunk in hunks]
    return Change(name, edits=edits, source=source, apply=lambda text: _applied(hunks, text))


def _hunks(body: list[str]) -> list[_Hunk]:
    hunks = [_Hunk("")]
    for line in body:
        if line.startswith("@@"):
            hunks.append(_Hunk(line[3:]))
        elif line.strip() == _END_OF_FILE and not line.startswith(" "):
            hunks[-1].at_end = True
        else:
            if not line.startswith("+"):
                hunks[-1].old.append(line[1:])
            if not line.startswith("-"):
                hunks[-1].new.append(line[1:])
    return [hunk for hunk in hunks if hunk.old or hunk.new or hunk.heading]


def _applied(hunks: list[_Hunk], before: str) -> str | None:
    lines = _Lines(before)
    result: list[str] = []
    appended: list[str] = []
    copied = cursor = 0
    for hunk in hunks:
        if hunk.heading:
            if (found := lines.seek([hunk.heading], cursor)) is None:
                return None
            cursor = found + 1
        if not hunk.old:
            appended += hunk.new
            continue
        start = max(cursor, len(lines.all) - len(hunk.old)) if hunk.at_end else cursor
        if (found := lines.seek(hunk.old, start)) is None:
            return None
        result += lines.all[copied:found] + hunk.new
        copied = cursor = found + len(hunk.old)
    return "".join(f"{line}\n" for line in result + lines.all[copied:] + appended)


class _Lines:
    """A file's lines, searched as one string, so that many equal lines cost no more."""

    def __init__(self, text: str) -> None:
        self.all = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
        self._views: dict[object, tuple[str, list[int]]] = {}

    def seek(self, wanted: list[str], start: int) -> int | None:
        for simplify in _COMPARISONS:
            if simplify not in self._views:
                simple = [*map(simplify, self.all)]
                offsets = [0]
                for line in simple:
                    offsets.append(offsets[-1] + len(line) + 1)
                self._views[simplify] = _framed(simple), offsets
            text, offsets = self._views[simplify]
            found = text.find(_framed([*map(simplify, wanted)]), offsets[start])
            if found >= 0 and self.all:
                return start + text.count("\n", offsets[start], found)
        return None


def _framed(lines: list[str]) -> str:
    return "\n" + "\n".join(lines) + "\n"
