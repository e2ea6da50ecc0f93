"""Turns rule files and config files into the plain data that `Config` is made of."""

from __future__ import annotations

import marshal
import re
from array import array
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

from secretgate.rules import schema
from secretgate.rules.builtin import builtin_version, pattern_files
from secretgate.rules.keywords import store_keywords
from secretgate.rules.merging import merged_settings
from secretgate.rules.rule import HIGH, KEYWORD, PREFIX, USER_KEYWORD, USER_PREFIX
from secretgate.rules.schema import Table
from secretgate.startup.process import checksum
from secretgate.system import files
from secretgate.system.cache import cached
from secretgate.system.locations import PACKAGE, Locations

_FRAGMENT = re.compile(r"<<(\w+)>>")
_LAYOUT = re.compile(r"\n *")


def builtin_rules(locations: Locations) -> list[Table]:
    """The rules in patterns/, as written. The tests check them, so this need not."""
    return [rule for table in _builtin_tables(locations) for rule in table["rules"]]


def _builtin_tables(locations: Locations) -> list[Table]:
    def read() -> list[Table]:
        return [schema.parse(path, files.read_text(path) or "") for path in pattern_files()]

    name = "builtin-" + checksum(files.encode(PACKAGE))
    return cached(locations.cache, name, builtin_version(), read)


def checked_tables(locations: Locations, texts: dict[str, str]) -> dict[str, Table]:
    """Parse config files, given as {path: text}; raise one error that lists all their faults."""
    taken = {rule["id"] for rule in builtin_rules(locations)}
    owners = {locations.system_config: schema.SYSTEM, locations.user_config: schema.USER}
    tables, problems = {}, []
    for path, text in texts.items():
        try:
            table = tables[path] = schema.parse(path, text)
        except schema.ConfigError as error:
            problems.append(str(error))
            continue
        ids = set(taken) if path in locations.outer_configs else taken
        found = schema.config_problems(table, owners.get(path, schema.PROJECT), ids)
        problems += [schema.located(path, problem) for problem in found]
    if problems:
        raise schema.ConfigError(problems)
    for path in reversed(locations.outer_configs):
        if path in tables:
            tables[path] = _inherited(tables[path], taken)
    return tables


def _inherited(table: Table, taken: set[str]) -> Table:
    """A project passes on only its protections. A worktree inside it has the same rules."""
    rules = [rule for rule in table.get("rules", []) if rule["id"] not in taken]
    taken.update(rule["id"] for rule in rules)
    return {key: table[key] for key in schema.PROTECTIONS if key in table} | {"rules": rules}


def compile_config(locations: Locations, texts: dict[str, str]) -> dict[str, Any]:
    return compile_tables(locations, checked_tables(locations, texts))


def compile_tables(locations: Locations, tables: dict[str, Table]) -> dict[str, Any]:
    builtin = _builtin_tables(locations)
    rules = [rule for table in builtin for rule in _builtin_forms(table)]
    rules += [_user_form(rule) for table in tables.values() for rule in table.get("rules", [])]
    exact: list[list[str]] = [
        [] if rule["matcher"] == USER_KEYWORD else rule["words"] for rule in rules
    ]
    folded: list[list[str]] = [
        rule["words"] if rule["matcher"] == USER_KEYWORD else [] for rule in rules
    ]
    packed = [_pack(rule) for rule in rules]
    return merged_settings(locations, tables) | {
        "rules": b"".join(packed),
        "rule_ends": array("I", accumulate(map(len, packed), initial=0)).tobytes(),
        "ids": f" {' '.join(rule['id'] for rule in rules)} ",
        "keywords": store_keywords(_index(exact)),
        "folded_keywords": store_keywords(_index(folded)),
        "file_triggers": _index([rule.get("files", []) for rule in rules]),
    }


def _builtin_forms(table: Table) -> Iterator[Table]:
    """The rules and decoders of one file, with one entry for each of a rule's `forms`."""

    def expand(source: str) -> str:
        return _FRAGMENT.sub(lambda m: expand(table["fragments"][m[1]]), _LAYOUT.sub("", source))

    def listed(words: list[str]) -> Iterator[str]:
        for word in words:
            name = _FRAGMENT.fullmatch(word)
            yield from listed(table["keywords"][name[1]]) if name else [word]

    for rule in table["rules"] + table.get("decoders", []):
        if "matcher" in rule:
            forms = [(words.split(" "), source) for words, source in rule.get("forms", {}).items()]
            for words, source in forms or [(rule["keywords"], rule["pattern"])]:
                patterns = {"pattern": expand(source), "in_code": expand(rule.get("in_code", ""))}
                yield rule | patterns | {"words": _spellings([*listed(words)])}
            continue
        words = rule.get("prefixes") or rule["keywords"]
        yield rule | {
            "matcher": PREFIX if "prefixes" in rule else KEYWORD,
            "checks": ["not-filler", *rule.get("checks", [])],
            "words": _spellings(words) if "(?i" in rule["pattern"] else words,
        }


def _spellings(words: list[str]) -> list[str]:
    """Searching for these spares a pass over folded text. Markers have only one spelling."""
    spellings = [(w, w.upper(), w.title()) if _has_other_cases(w) else (w,) for w in words]
    return list(dict.fromkeys(chain.from_iterable(spellings)))


def _has_other_cases(word: str) -> bool:
    """Not a service's host, nor the end of a Terraform type. Each spelling slows every call."""
    is_host = "." in word and word.endswith("/")
    return word.islower() and not is_host and not word.endswith('"')


def _user_form(rule: Table) -> Table:
    if rule.get("prefixes"):
        return rule | {"matcher": USER_PREFIX, "words": rule["prefixes"]}
    return rule | {"matcher": USER_KEYWORD, "words": [word.lower() for word in rule["keywords"]]}


def _pack(rule: Table) -> bytes:
    """Packed one by one, so that a hook call unpacks only the rules it tries."""
    about = rule["id"], rule["matcher"], rule.get("confidence", HIGH), rule.get("checks", [])
    words = marshal.dumps(rule["words"], 2)
    return marshal.dumps((*about, words, rule["pattern"], rule.get("in_code", "")), 2)


def _index(words_by_rule: list[list[str]]) -> dict[str, tuple[int, ...]]:
    index: dict[str, tuple[int, ...]] = {}
    for number, words in enumerate(words_by_rule):
        for word in dict.fromkeys(words):
            index[word] = (*index.get(word, ()), number)
    return index
