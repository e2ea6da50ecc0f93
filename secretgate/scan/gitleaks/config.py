"""Reads `.gitleaks.toml` into rules and settings of ours, and lists what does not carry over."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from secretgate.rules import schema
from secretgate.rules.config import MAX_CONFIG_BYTES
from secretgate.rules.pattern import Pattern
from secretgate.rules.schema import Table
from secretgate.scan.gitleaks import re2
from secretgate.startup.regex_programs import compile_regex
from secretgate.system import SecretgateError, files, paths, printable

GENERIC_RULE = "generic-api-key"
_MAX_EXTENDS = 2  # as in gitleaks
_SHORTEST_KEYWORD = 2
_SECONDS = 1.0
_TABLES, _TEXTS = "tables", "a list of strings"
_ALLOWLISTS = {"allowlist": _TABLES, "allowlists": _TABLES}
_ABOUT = {"title": str, "description": str}
# The keys of each kind of table, in lower case since gitleaks takes any, and what each holds.
_FILE = {**_ABOUT, **_ALLOWLISTS, "minversion": str, "extend": dict, "rules": _TABLES}
_EXTEND = {"usedefault": bool, "path": str, "disabledrules": _TEXTS}
_RULE = {
    **_ABOUT,
    **_ALLOWLISTS,
    "id": str,
    "regex": str,
    "path": str,
    "keywords": _TEXTS,
    "tags": _TEXTS,
    "secretgroup": int,
    "entropy": (int, float, str),
    "skipreport": bool,
    "required": _TABLES,
}
_ALLOWLIST = {
    **_ABOUT,
    **dict.fromkeys(("commits", "paths", "regexes", "stopwords", "targetrules"), _TEXTS),
    "regextarget": str,
    "condition": str,
}
_UNSUPPORTED = {
    "path": "our rules cannot be limited to some paths",
    "required": "our rules cannot depend on other rules",
    "skipreport": "it only serves other rules",
}


@dataclass
class Allowlist:
    """`rules` are gitleaks' ids; with none, it holds for all. `target` is what `regexes` read."""

    name: str
    rules: list[str]
    needs_all: bool
    commits: list[str]
    paths: list[Pattern[str]]
    regexes: list[Pattern[str]]
    stopwords: list[str]
    target: str

    def allows(self, path: str, commit: str, texts: dict[str, str]) -> bool:
        """`texts` has a finding's `secret`, `match` and `line`."""
        text, secret = texts[self.target], texts["secret"].lower()
        try:
            kinds = [
                [commit.startswith(id) for id in self.commits],
                [bool(x.search(path, timeout=_SECONDS)) for x in self.paths],
                [bool(x.search(text, timeout=_SECONDS)) for x in self.regexes],
                [word.lower() in secret for word in self.stopwords],
            ]
        except TimeoutError:
            raise SecretgateError(printable(f"{self.name}: a regex is too slow")) from None
        return (all if self.needs_all else any)(any(kind) for kind in kinds if kind)


class GitleaksConfig:
    """A file and those that it extends. `caveats` never quote a pattern, which may be a secret."""

    def __init__(self, file: str, root: str, builtin_ids: Collection[str]) -> None:
        self.rules: dict[str, Table] = {}  # by gitleaks' id
        self.ignore_paths: list[str] = []
        self.disabled_rules: list[str] = []
        self.allowlists: list[Allowlist] = []  # those that `ignore_paths` does not replace
        self.caveats: list[str] = []
        self._root, self._builtin_ids, self._file = root, builtin_ids, file
        self._theirs: dict[str, Table] = {}
        self._read(file, 0)
        for id, rule in self._theirs.items():
            try:
                self._add_rule(id, rule)
            except ValueError as error:
                self.caveats.append(f"rule {id}: left out: {error}")

    def _read(self, file: str, depth: int) -> None:
        text = files.read_text(file, MAX_CONFIG_BYTES)
        if text is None:
            raise SecretgateError(f"{printable(file)}: no such file")
        parsed, self._file = schema.parse(file, text), file
        table = self._checked(parsed, _FILE, "")
        self._extend(self._checked(table.get("extend", {}), _EXTEND, "extend: "), depth)
        self._file = file
        self._add_allowlists(table, f"{paths.name(file)}: " * (depth > 0), [])
        for number, given in enumerate(table.get("rules", []), 1):
            rule = self._checked(given, _RULE, f"rule #{number}: ")
            id = rule.get("id") or f"rule-{number}"
            earlier = self._theirs.get(id, {})
            keywords = earlier.get("keywords", []) + rule.get("keywords", [])
            self._theirs[id] = earlier | rule | {"keywords": keywords}
            self._add_allowlists(rule, f"rule {id}: ", [id])

    def _extend(self, extend: Table, depth: int) -> None:
        if base := extend.get("path"):
            location = paths.absolute(base, self._root)
            if depth < _MAX_EXTENDS and files.is_file(location):
                self._read(location, depth + 1)
            else:
                self.caveats.append(f"extend: left out: {base} is missing, or nested too deeply")
        for id in extend.get("disabledrules", []):
            if self._theirs.pop(id, None):
                continue
            if id in self._builtin_ids:
                self.disabled_rules.append(id)
            else:
                self.caveats.append(
                    f"disabledRules: left out: we have no rule {id}; see `secretgate rules`"
                )

    def _checked(self, given: Table, known: dict[str, Any], place: str) -> Table:
        table = {}
        for key, value in given.items():
            kind = known.get(key.lower())
            if kind in (_TABLES, _TEXTS):
                value = value if isinstance(value, list) else [value]
                fits = all(isinstance(x, dict if kind == _TABLES else str) for x in value)
            else:
                fits = kind is None or isinstance(value, kind)
            if not fits:
                problem = f"{place}{key}: has the wrong type of value"
                raise schema.ConfigError([schema.located(self._file, problem)])
            if kind is None:
                self.caveats.append(f"{place}{key}: left out: not a setting that we know")
            else:
                table[key.lower()] = value
        return table

    def _add_rule(self, id: str, theirs: Table) -> None:
        for key, reason in _UNSUPPORTED.items():
            if theirs.get(key):
                raise ValueError(reason)
        if not theirs.get("regex"):
            if theirs.get("keywords") or theirs.keys() & {"entropy", "secretgroup"}:
                raise ValueError("it only adjusts a rule of gitleaks' own")
            if not theirs.keys() & _ALLOWLISTS.keys():
                raise ValueError("it has no regex")
            return
        if id == GENERIC_RULE:
            raise ValueError("the built-in rules for named values take its place")
        branches = re2.parse(theirs["regex"])
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", id).strip("_.-")[:55]
        rule = {
            "id": f"gitleaks-{name}" if name in self._builtin_ids else name,
            "description": theirs.get("description", ""),
            "keywords": _keywords(theirs, branches),
            "pattern": re2.to_pattern(branches, _secret_group(theirs, branches)),
        }
        if problem := next(schema.rule_problems(rule), None):
            raise ValueError(problem)
        if any(other["id"] == rule["id"] for other in self.rules.values()):
            raise ValueError("another rule has nearly the same id")
        if theirs.get("entropy"):
            rule |= {"checks": ["entropy"], "confidence": "medium"}
            self.caveats.append(f"rule {id}: the check `entropy`, about 3 bits, replaces its limit")
        source = theirs["regex"].lower().replace("\\", "")
        if theirs.get("keywords") and not any(x.lower() in source for x in theirs["keywords"]):
            self.caveats.append(f"rule {id}: a keyword must now be on the secret's own line")
        if re.search(r"\(\?[a-z]*s|\[\\s\\S|\|\[?\\n\]?\)[*+{]|\\n(?![\]\\])", theirs["regex"]):
            self.caveats.append(f"rule {id}: it now matches only within a line")
        self.rules[id] = {key: value for key, value in rule.items() if value}

    def _add_allowlists(self, owner: Table, place: str, rules: list[str]) -> None:
        for number, given in enumerate(owner.get("allowlist", []) + owner.get("allowlists", []), 1):
            name = f"{place}allowlist #{number}"
            table = self._checked(given, _ALLOWLIST, f"{name}: ")
            try:
                self._add_allowlist(name, table, rules or table.get("targetrules", []))
            except ValueError as error:
                self.caveats.append(f"{name}: left out: {error}")

    def _add_allowlist(self, name: str, table: Table, rules: list[str]) -> None:
        condition = table.get("condition", "").strip().lower() or "or"
        target = table.get("regextarget", "").strip().lower() or "secret"
        if condition not in ("or", "||", "and", "&&") or target not in ("secret", "match", "line"):
            raise ValueError("its condition or regexTarget is unknown")
        kinds = {
            kind: [item for item in table.get(kind, []) if item]
            for kind in ("commits", "paths", "regexes", "stopwords")
        }
        needs_all = condition in ("and", "&&") and sum(map(bool, kinds.values())) > 1
        commits = [commit.strip().lower() for commit in kinds["commits"]]
        if not all(re.fullmatch("[0-9a-f]{7,64}", commit) for commit in commits):
            raise ValueError("one of its commits is no commit id")
        compiled = {x: _compiled(x) for x in kinds["paths"] + kinds["regexes"]}
        if not rules and not needs_all:
            globs = {source: re2.to_globs(source) for source in kinds["paths"]}
            for found in filter(None, globs.values()):
                # The last match wins, so a `!folder/` must come before the other paths' globs.
                has_exception = any(glob.startswith("!") for glob in found)
                at = 0 if has_exception else len(self.ignore_paths)
                self.ignore_paths[at:at] = found
            kinds["paths"] = [source for source, found in globs.items() if not found]
        if left := [kind for kind, items in kinds.items() if items and kind != "commits"]:
            self.caveats.append(
                f"{name}: no setting can hold some of its {', '.join(left)}: what they excuse "
                "today is in the baseline, and new values will be reported"
            )
        if any(kinds.values()):
            in_path, in_text = ([compiled[x] for x in kinds[k]] for k in ("paths", "regexes"))
            self.allowlists.append(
                Allowlist(
                    name, rules, needs_all, commits, in_path, in_text, kinds["stopwords"], target
                )
            )


def _compiled(source: str) -> Pattern[str]:
    pattern = re2.to_pattern(re2.parse(source))
    try:
        compiled: Pattern[str] = compile_regex(pattern)
    except Exception:
        raise ValueError("it holds an invalid regex") from None
    return compiled


def _keywords(theirs: Table, branches: re2.Branches) -> list[str]:
    given = [word.lower() for word in theirs["keywords"] if word.strip()]
    words = list(dict.fromkeys(given)) or re2.required_words(branches)
    if not given and min(map(len, words), default=0) < _SHORTEST_KEYWORD:
        raise ValueError("it needs `keywords`, since its regex holds no fixed text")
    return words


def _secret_group(theirs: Table, branches: re2.Branches) -> re2.Piece | None:
    """None for the whole match.

    Unless told, gitleaks takes the first group, which is often just a name. A mask must cover
    the value, so a group is taken only if it is the last part that varies in length.
    """
    groups = [piece for piece in re2.pieces(branches) if piece.captures()]
    if number := theirs.get("secretgroup"):
        if not 0 < number <= len(groups):
            raise ValueError("its regex has no such secretGroup")
        chosen: re2.Piece = groups[number - 1]
        return chosen
    varying = [
        piece
        for piece in branches[0]
        if any(inner.repeat not in ("", "?") for inner in re2.pieces([[piece]]))
    ]
    is_value = len(branches) == 1 and varying and varying[-1].captures() and not varying[-1].repeat
    return varying[-1] if is_value else None
