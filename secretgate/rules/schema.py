"""What a rule and a config file may hold, and every way in which one is wrong."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from secretgate import __version__
from secretgate.rules.checks import CHECKS, CHECKSUMS
from secretgate.rules.enforcement import FORBIDDABLE, MODES
from secretgate.rules.rule import RANK
from secretgate.startup.regex_programs import compile_regex
from secretgate.system import SecretgateError, printable

Table = dict[str, Any]

SYSTEM, USER, PROJECT = "system", "user", "project"  # whose config a file is
PROTECTIONS = ("deny_words", "deny_commands", "deny_tools", "protected_paths", "secret_files")
EXEMPTIONS = ("disabled_rules", "ignore_paths", "disabled_guards")
SETTINGS = PROTECTIONS + EXEMPTIONS  # lists, which add up over the files
SYSTEM_SETTINGS = ("forbid", "permit_exemptions")
NEEDS_VERSION = "needs_secretgate_version"
KEYS = (*SETTINGS, *SYSTEM_SETTINGS, "mode", NEEDS_VERSION)
GUARDS = (
    "recursive-delete",
    "only-copy",
    "disk-write",
    "fork-bomb",
    "open-permissions",
    "force-push",
    "hard-reset",
    "pipe-to-shell",
    "drop-database",
    "credential-files",
)
# What pasting brings in, and is hard to see.
_PASTED = (
    ("\u00a0", "a no-break space"),
    ("[\u2018\u2019\u201c\u201d]", "curly quotes"),
    ("(?m)^```", "a Markdown fence"),
    ("\r(?!\n)", "lines that end in CR alone"),
)
GLOB_SETTINGS = ("protected_paths", "ignore_paths", "secret_files")
_FEW_CHOICES = 50
_WORD = re.compile(r"[\w+/=-]+")
_RANDOM = re.compile(r"[^\W_]{16}|\d[A-Za-z]+\d")
_TEXT_FIELDS = ("id", "description", "pattern", "confidence", "reference", "revoke")
_LIST_FIELDS = ("prefixes", "keywords", "checks", "positives", "negatives")


class ConfigError(SecretgateError):
    """All that is wrong with the config, one problem a line."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(map(printable, problems)))


def parse(path: str, text: str) -> Table:
    if undecoded := re.search("[\udc80-\udcff]", text):
        line = text.count("\n", 0, undecoded.start()) + 1
        raise ConfigError([f"{path}: not UTF-8 (at line {line}); save it as UTF-8"])
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        causes = [f"; it holds {what}" for sign, what in _PASTED if re.search(sign, text)]
        raise ConfigError([located(path, f"not valid TOML: {error}{''.join(causes)}")]) from None


def located(path: str, problem: str) -> str:
    """A problem quotes the config, where a secret may have been pasted in place of a name."""
    return f"{path}: " + _WORD.sub(lambda m: "..." if _RANDOM.search(m[0]) else m[0], problem)


def config_problems(table: Table, owner: str, taken: set[str]) -> Iterator[str]:
    """The faults of one config file. `taken` holds the rule ids seen so far, and gains its own."""
    if problem := _version_problem(table.get(NEEDS_VERSION, "0")):
        yield problem
        return  # what else looks wrong may be right in that version
    for key, value in table.items():
        if key == "rules":
            yield from _rules_problems(value, taken)
        elif key not in KEYS:
            yield f"unknown key {key!r}{suggestion(key, [*KEYS, 'rules'])}"
        elif key in SYSTEM_SETTINGS and owner != SYSTEM:
            yield f"{key}: only the system's config can set this"
        elif key == "mode":
            yield from (f"{key}: {problem}" for problem in _unknown("mode", [str(value)], MODES))
        elif key == "permit_exemptions":
            yield from [] if isinstance(value, bool) else [f"{key}: must be true or false"]
        elif key == NEEDS_VERSION:
            continue
        elif not _is_text_list(value):
            yield f'{key}: must be a list of non-empty strings, such as {key} = ["..."]'
        elif key == "forbid":
            yield from (f"{key}: {problem}" for problem in _unknown("name", value, FORBIDDABLE))
        elif key == "disabled_guards" and owner == PROJECT:
            yield f"{key}: only the user's own config can turn a guard off"
        elif key == "disabled_guards":
            yield from (f"{key}: {problem}" for problem in _unknown("guard", value, GUARDS))
        elif key in GLOB_SETTINGS:
            yield from (f"{key}: {problem}" for problem in glob_problems(value))


def _version_problem(needed: object) -> str | None:
    if not isinstance(needed, str) or not re.fullmatch(r"\d{1,6}(\.\d{1,6}){0,2}", needed):
        return f'{NEEDS_VERSION}: must be a version in quotes, such as "0.2"'
    if _numbers(needed) > _numbers(__version__):
        return f"needs secretgate {needed} or later, and this is {__version__}: upgrade secretgate"
    return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def glob_problems(patterns: list[str]) -> Iterator[str]:
    for pattern in patterns:
        try:
            GitIgnoreSpecPattern(pattern)
        except (ValueError, re.error):
            yield f"'{pattern}' is not a valid gitignore pattern"


def _rules_problems(rules: object, taken: set[str]) -> Iterator[str]:
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        yield "rules: write each rule under a [[rules]] heading"
        return
    for number, rule in enumerate(rules, 1):
        name = rule["id"] if isinstance(rule.get("id"), str) else f"#{number}"
        yield from (f"rule {name}: {problem}" for problem in rule_problems(rule))
        if name in taken:
            yield f"rule {name}: id: already in use"
        taken.add(name)


def rule_problems(rule: Table) -> Iterator[str]:
    """The faults of one rule, each led by its field."""
    content: dict[str, Callable[[Any], Iterator[str]]] = {
        "id": _id_problems,
        "pattern": _pattern_problems,
        "confidence": lambda value: _unknown("confidence", [value], RANK),
        "checks": lambda value: _unknown("check", value, [*CHECKS, *CHECKSUMS]),
    }
    for field, value in rule.items():
        if field in KEYS:
            yield f"{field}: a top-level key; move it above the first [[rules]] heading"
        elif field not in _TEXT_FIELDS + _LIST_FIELDS:
            yield f"unknown key {field!r}{suggestion(field, _TEXT_FIELDS + _LIST_FIELDS)}"
        elif field in _TEXT_FIELDS and not isinstance(value, str):
            yield f"{field}: must be a string"
        elif field in _LIST_FIELDS and not _is_text_list(value):
            yield f"{field}: must be a list of non-empty strings"
        elif field in content:
            yield from (f"{field}: {problem}" for problem in content[field](value))
    yield from (f"{field}: missing" for field in ("id", "pattern") if field not in rule)
    if bool(rule.get("prefixes")) == bool(rule.get("keywords")):
        yield "keywords: give either keywords or prefixes"


def _id_problems(id: str) -> Iterator[str]:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", id, re.ASCII):
        yield "use up to 64 letters, digits, dots, hyphens and underscores"


def _pattern_problems(source: str) -> Iterator[str]:
    try:
        pattern = compile_regex(source)
    except Exception as error:
        yield f"not a valid regular expression: {error}"
        return
    if pattern.groups and "secret" not in pattern.groupindex:
        yield "name the secret's group, (?P<secret>...), or use only (?:...) groups"
    elif pattern.fullmatch(""):
        yield "matches empty text"


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(v, str) and v.strip() for v in value)


def _unknown(kind: str, names: list[str], known: Collection[str]) -> Iterator[str]:
    return (f"unknown {kind} {n!r}{suggestion(n, known)}" for n in names if n not in known)


def suggestion(name: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(name.lower(), known, n=1):
        return f"; did you mean {close[0]!r}?"
    return f"; choose from {', '.join(known)}" if len(known) <= _FEW_CHOICES else ""
