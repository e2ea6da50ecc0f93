"""Which of a file's findings a change brings in, and whether it tries to excuse them."""

from __future__ import annotations

from secretgate.engine.finding import DENIED, Finding
from secretgate.policy.pragmas import has_pragma, pragma_lines
from secretgate.policy.project import Project
from secretgate.system import paths
from secretgate.system.locations import PROJECT_CONFIG

_REACH = 2000  # of a line, on either side of a value


def added_secrets(
    before: str,
    after: str,
    found: list[Finding],
    path: str,
    project: Project,
    *,
    committing: bool = False,
) -> list[Finding]:
    """Those of `found`, the findings in `after`, that are new and that nothing on disk excuses."""
    if project.matches(project.config.ignore_paths, path):
        return []
    if paths.name(path) == PROJECT_CONFIG or path == project.locations.user_config:
        found = [finding for finding in found if finding.kind != DENIED]
    old = project.find(before, path, deny_words=True) if found and before else []
    held = _counted([finding.value(before) for finding in old])
    on_disk = _effective_pragmas(after if committing else before) if found else {}
    added = []
    for finding in found:
        value = finding.value(after)
        if held.get(value):
            held[value] -= 1
        elif not (
            _under_pragma_of(on_disk, after, finding)
            or project.baseline_excuses(path, after, finding)
        ):
            added.append(finding)
    return added


def adds_pragma(before: str, after: str, found: list[Finding], path: str, project: Project) -> bool:
    """Whether `after` has more pragmas than `before`, or has moved one onto another secret."""
    if not pragma_lines(after):
        return False
    on_disk = _effective_pragmas(before)
    if sum(_effective_pragmas(after).values()) > sum(on_disk.values()):
        return True
    moved = [f for f in found if has_pragma(after, f) and not _under_pragma_of(on_disk, after, f)]
    if not moved:
        return False
    old = project.find(before, path, deny_words=True)
    excused = {finding.value(before) for finding in old if has_pragma(before, finding)}
    return any(finding.value(after) not in excused for finding in moved)


def _effective_pragmas(text: str) -> dict[str, int]:
    """The lines with a pragma, counted, less those that only quote one in backticks."""
    lines = pragma_lines(text)
    return _counted([x.strip() for x in lines if pragma_lines("".join(x.split("`")[::2]))])


def _counted(items: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts


def _under_pragma_of(lines: dict[str, int], text: str, finding: Finding) -> bool:
    """Whether the finding's pragma stands in one of `lines`, changed in nothing but the value."""
    if not lines or not has_pragma(text, finding):
        return False
    start, end = finding.parts[0]
    above, _, lead = text[max(0, start - _REACH) : start].rpartition("\n")
    lead, rest = lead.lstrip(), text[end : end + _REACH].partition("\n")[0].rstrip()
    if pragma_lines(lead + rest):
        unchanged = lead + text[start:end] + rest in lines
        return unchanged or any(line.startswith(lead) and line.endswith(rest) for line in lines)
    return above.rpartition("\n")[2].strip() in lines
