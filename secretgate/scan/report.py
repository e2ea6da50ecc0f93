"""Reports for people and for programs."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterator

from secretgate.engine.finding import DENIED
from secretgate.rules.catalog import Catalog
from secretgate.rules.rule import HIGH, LOW, MEDIUM
from secretgate.scan.file_scanner import STDIN
from secretgate.scan.scan_results import COMMIT_MESSAGE, ROUTINE, TAG_MESSAGE, Leak, ScanResults
from secretgate.startup import fast_json
from secretgate.system import paths, printable
from secretgate.system.own_command import runnable

JSON_VERSION = 1
_MOST_NAMED = 20
_BOLD, _DIM, _GREEN = "1", "2", "32"
_COLOURS = {HIGH: "1;31", MEDIUM: "33", LOW: "36"}
_ON_DISK = """\
If it is real:  revoke it if it was ever shared, and take it out of the file:
                `secretgate move --help` shows how, without showing the value."""
_IN_HISTORY = """\
If it is real:  revoke it. Rewriting history does not take it from existing clones."""
_FALSE_ALARM_IN_HISTORY = """\
If it is not:   run `secretgate allow --in-scans TAG` with the end of its mask, or accept all with
                `secretgate baseline --history`."""
_IN_CONTAINER = """\
If it is real:  revoke it if the archive or database was ever shared, and make that anew without it.
If it is not:   accept all with `secretgate baseline`, list the path in `ignore_paths`, or run
                `secretgate allow --in-scans TAG` (a mask's end)."""
_FALSE_ALARM = """\
If it is not:   add the comment `pragma: allowlist secret` to its line, accept all with
                `secretgate baseline`, or run `secretgate allow --in-scans TAG` (a mask's end)."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def json_report(results: ScanResults, catalog: Catalog) -> str:
    findings = [_json_finding(leak, catalog) for leak in results.reported()]
    skipped: list[dict[str, object]] = [{"path": p, "reason": r} for p, r in results.skipped]
    skipped += [{"path": p, "reason": r, "error": True} for p, r in results.failures]
    return (
        f'{{\n  "version": {JSON_VERSION},\n  "findings": {json_rows(findings)},\n'
        f'  "skipped": {json_rows(skipped)}\n}}'
    )


def json_rows(rows: list[dict[str, object]]) -> str:
    """A JSON list with one row a line, which suits both grep and diff."""
    lines = ",\n".join([f"    {fast_json.dumps(row)}" for row in rows])
    return f"[\n{lines}\n  ]" if rows else "[]"


def _json_finding(leak: Leak, catalog: Catalog) -> dict[str, object]:
    fields = "path line column end_line end_column rule confidence fingerprint"
    row = {field: getattr(leak, field) for field in fields.split()} | origin_of(leak)
    place = catalog.where_to_revoke(leak.rule)
    return row | {"revoke": place} if place else row


def origin_of(leak: Leak) -> dict[str, object]:
    commit = leak.commit
    return {"commit": commit.id, "author": commit.author, "date": commit.date} if commit else {}


class TextReport:
    def __init__(self, results: ScanResults, root: str, catalog: Catalog) -> None:
        self._results = results
        self._catalog = catalog
        self._root = root
        self._here = paths.absolute(".")
        is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._coloured = is_terminal and not os.environ.get("NO_COLOR")

    def lines(self) -> Iterator[str]:
        leaks = self._results.reported()
        for leak in leaks:
            name = _name(leak.path, self._root, self._here)
            place = self._paint(f"{name}:{leak.line}:{leak.column}", _BOLD)
            rule = self._paint(leak.rule, _COLOURS[leak.confidence])
            yield f"{place}: {rule} ({leak.confidence})"
            yield f"    {printable(leak.excerpt)}"
            if commit := leak.commit:
                origin = f"    added in {commit.id[:12]} by {commit.author} on {commit.date[:10]}"
                yield self._paint(printable(origin), _DIM)
        if leaks:
            yield ""
        yield from self._summary(leaks)
        if leaks:
            yield ""
            yield from self._where_to_revoke(leaks)
            yield from map(runnable, _advice(leaks))

    def _where_to_revoke(self, leaks: list[Leak]) -> Iterator[str]:
        rules = dict.fromkeys(leak.rule for leak in leaks)
        places = {rule: place for rule in rules if (place := self._catalog.where_to_revoke(rule))}
        if places:
            yield "Where to revoke:"
            yield from (printable(f"    {rule}: {place}") for rule, place in places.items())

    def _summary(self, leaks: list[Leak]) -> Iterator[str]:
        results = self._results
        size = results.bytes
        amount = f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"
        scanned = f"Scanned {counted(results.files, 'file')} ({amount})."
        if leaks:
            places = counted(len({leak.path for leak in leaks}), "file")
            verdict = self._paint(f"{counted(len(leaks), 'finding')} in {places}.", _BOLD)
        elif results.failures:
            verdict = "No findings, but the scan is incomplete."
        else:
            verdict = self._paint("No findings.", _GREEN)
        yield f"{verdict} {scanned}"
        skipped = Counter(why if why in ROUTINE else "not opened" for _, why in results.skipped)
        skipped["could not be read"] = len(results.failures)
        for label, tally in (("Skipped", +skipped), ("Not shown", results.suppressions())):
            if tally:
                yield (
                    f"{label}: "
                    + ", ".join(f"{n:,} {why}" for why, n in sorted(tally.items()))
                    + "."
                )
        unread = results.unread()
        for path, reason in unread[:_MOST_NAMED]:
            yield f"Not opened: {_name(path, self._root, self._here)}: {reason}"
        if len(unread) > _MOST_NAMED:
            yield f"Not opened: {len(unread) - _MOST_NAMED:,} more, which --format json lists."

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._coloured else text


def _name(path: str, root: str, here: str) -> str:
    """As seen from the working folder, so that a terminal or an editor can open it."""
    if (
        here != root
        and path not in (STDIN, COMMIT_MESSAGE, TAG_MESSAGE)
        and not paths.is_absolute(path)
    ):
        path = f"{root.rstrip('/')}/{path}"
        if paths.within(here, root):
            path = os.path.relpath(path)
    return printable(paths.relative(path, here))


def _advice(leaks: list[Leak]) -> Iterator[str]:
    if any(leak.kind == DENIED for leak in leaks):
        yield "A deny word is one that `deny_words` in your config forbids: take it out."
    if not (secrets := [leak for leak in leaks if leak.kind != DENIED]):
        return
    if secrets[0].commit:
        yield from (_IN_HISTORY, _FALSE_ALARM_IN_HISTORY)
    elif all(leak.file != leak.path for leak in secrets):
        yield _IN_CONTAINER
    else:
        yield from (_ON_DISK, _FALSE_ALARM)


def print_problems(results: ScanResults, root: str) -> None:
    sys.stdout.flush()
    for note in dict.fromkeys(results.notes):
        print(runnable(note), file=sys.stderr)
    for path, reason in results.failures:
        print(
            f"secretgate: {_name(path, root, paths.absolute('.'))}: {runnable(reason)}",
            file=sys.stderr,
        )


def print_text(text: str) -> None:
    """Spell out what the terminal's encoding lacks, rather than fail on it."""
    codec = sys.stdout.encoding
    print(text.encode(codec, "backslashreplace").decode(codec))
