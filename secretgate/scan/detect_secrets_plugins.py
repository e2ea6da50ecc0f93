"""Runs detect-secrets' plugins, and a team's own, beside our rules.

Of their own plugins only `analyze_string` is called: unlike `analyze_line`, it reads no global
settings. No plugin verifies a value over the network.
"""

from __future__ import annotations

import inspect
import io
import re
import runpy
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any

from detect_secrets.constants import VerifiedResult
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import heuristic
from detect_secrets.plugins import keyword
from detect_secrets.plugins.base import BasePlugin, RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import HighEntropyStringsPlugin
from detect_secrets.util.code_snippet import get_code_snippet
from detect_secrets.util.filetype import determine_file_type
from detect_secrets.util.inject import call_function_with_arguments

from secretgate.engine.finding import Finding
from secretgate.engine.overlaps import settle
from secretgate.policy.pragmas import key_header
from secretgate.rules.rule import LOW, MEDIUM
from secretgate.system import SecretgateError, describe, printable

_Value = tuple[str, Any, str]  # a rule, its plugin, and what that yielded
RULE_PREFIX = "detect-secrets."
_MODULE = "secretgate_plugin"
_LINE = re.compile(r"[^\r\n]+")
_TOKEN_TAIL = re.compile(r"[\w-]*", re.ASCII)
_STRIDE, _OVERLAP = 1000, 1000  # some of their patterns take quadratic time in a line's length
_NOT_SECRET = (
    heuristic.is_sequential_string,
    heuristic.is_potential_uuid,
    heuristic.is_templated_secret,
    heuristic.is_prefixed_with_dollar_sign,
    heuristic.is_not_alphanumeric_string,
)


class DetectSecretsPlugins:
    """A plugin that fails adds to `faults`, and the others go on."""

    def __init__(self, builtin: bool, files: Sequence[str] = (), disabled: Collection[str] = ()):
        classes: list[Any] = [*get_mapping_from_secret_type_to_class().values()] if builtin else []
        plugins = [cls() for cls in classes] + [x for file in files for x in _plugins_in(file)]
        named = sorted(((_rule_of(plugin), plugin) for plugin in plugins), key=lambda x: x[0])
        self._plugins = [(rule, plugin) for rule, plugin in named if rule not in disabled]
        self.faults: set[str] = set()

    def extend(self, ours: list[Finding], text: str, path: str) -> list[Finding]:
        """Our findings, unchanged so that their fingerprints hold, and theirs in between."""
        if heuristic.is_lock_file(path) or heuristic.is_swagger_file(path):
            return ours
        ends, theirs = [finding.end for finding in ours], []
        lines, number, position = text.split("\n"), 1, 0
        with redirect_stdout(io.StringIO()):  # a plugin's print would land in the report
            for start, end in _segments(text):
                number, position = number + text.count("\n", position, start), start
                values = self.values(text[start:end], path, lines, number)
                for finding in self._findings(text, start, end, values):
                    index = bisect(ends, finding.start)
                    if index == len(ours) or key_header(text, ours[index]) >= finding.end:
                        theirs.append(finding)
        return sorted(ours + settle(theirs), key=lambda finding: finding.start)

    def values(self, line: str, path: str, lines: list[str], number: int) -> Iterator[_Value]:
        """What the plugins yield, and would hash. `line` is line `number` of `lines`, or a part."""
        for rule, plugin in self._plugins:
            try:
                values = dict.fromkeys(_analyze(plugin, line, path, lines, number))
            except (Exception, SystemExit) as error:  # its message may quote the line
                self.faults.add(f"the plugin {rule} raised {type(error).__name__}")
            else:
                for value in filter(None, values):
                    yield rule, plugin, str(value)

    def _findings(
        self, text: str, start: int, end: int, values: Iterator[_Value]
    ) -> Iterator[Finding]:
        line = text[start:end]
        for rule, plugin, value in values:
            if _is_filtered(plugin, value, line):
                continue
            by_pattern = isinstance(plugin, RegexBasedDetector)
            for low, high in _spans(plugin, value, line):
                # Some plugins yield only a token's prefix, or a fixed length of it.
                tail = _TOKEN_TAIL.match(text, start + high)
                span = start + low, tail.end() if tail else start + high
                yield Finding((span,), rule, MEDIUM if by_pattern else LOW)


def _analyze(plugin: Any, line: str, path: str, lines: list[str], number: int) -> Iterable[Any]:
    if type(plugin) is keyword.KeywordDetector:
        return plugin.analyze_string(line, keyword.REGEX_BY_FILETYPE.get(determine_file_type(path)))
    if plugin.analyze_line.__module__.startswith("detect_secrets."):
        values: Iterable[Any] = plugin.analyze_string(line)
        return values
    context = get_code_snippet(lines, number)
    secrets = call_function_with_arguments(
        plugin.analyze_line, filename=path, line=line, line_number=number, context=context
    )
    return [secret.secret_value for secret in secrets or ()]


def _segments(text: str) -> Iterator[tuple[int, int]]:
    for line in _LINE.finditer(text):
        for start in range(line.start(), max(line.start() + 1, line.end() - _OVERLAP), _STRIDE):
            yield start, min(start + _STRIDE + _OVERLAP, line.end())


def _spans(plugin: Any, value: str, line: str) -> list[tuple[int, int]]:
    """Where a yielded value stands: inside a pattern's match, or in quotes, or anywhere."""
    matches = [m for pattern in getattr(plugin, "denylist", ()) for m in pattern.finditer(line)]
    starts = [at for m in matches if (at := line.rfind(value, *m.span())) >= 0]
    if starts and all(line.startswith(value, m.start()) for m in matches):
        starts = [m.start() for m in matches]
    quoted = rf"""(?<=["'`]){re.escape(value)}"""
    starts = starts or [m.start() for m in re.finditer(quoted, line)] or [line.rfind(value)]
    # A plugin may yield a decoded value: then the whole line stands for it.
    return [(at, at + len(value)) if at >= 0 else (0, len(line)) for at in starts]


def _is_filtered(plugin: Any, value: str, line: str) -> bool:
    """detect-secrets' default filters."""
    if isinstance(plugin, HighEntropyStringsPlugin) and (
        plugin.calculate_shannon_entropy(value) <= plugin.entropy_limit
    ):
        return True
    return (
        any(test(value) for test in _NOT_SECRET)
        or heuristic.is_likely_id_string(value, line, plugin)
        or heuristic.is_indirect_reference(line)
    )


def _rule_of(plugin: Any) -> str:
    return RULE_PREFIX + "-".join(re.findall(r"[a-z0-9]+", str(plugin.secret_type).lower()))


def _plugins_in(file: str) -> list[Any]:
    try:
        with redirect_stdout(io.StringIO()):
            plugins = [
                cls()
                for cls in runpy.run_path(file, run_name=_MODULE).values()
                if inspect.isclass(cls) and issubclass(cls, BasePlugin)
                if cls.__module__ == _MODULE and not inspect.isabstract(cls)
            ]
    except (Exception, SystemExit) as error:
        cause = describe(error) if isinstance(error, OSError) else type(error).__name__
        raise SecretgateError(printable(f"cannot load the plugin {file}: {cause}")) from None
    if not plugins:
        raise SecretgateError(printable(f"{file} defines no detect-secrets plugin"))
    for plugin in plugins:
        vars(plugin)["verify"] = lambda *_, **__: VerifiedResult.UNVERIFIED
    return plugins
