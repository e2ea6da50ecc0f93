"""Turns rule files and config files into the plain data that `Config` is made of."""

import marshal
from typing import Any

from secretgate.rules import schema
from secretgate.rules.cache import cached
from secretgate.rules.config import HIGH, builtin_version, pattern_files
from secretgate.rules.schema import Table
from secretgate.system import files, native
from secretgate.system.places import PACKAGE, Places


def builtin_rules(places: Places) -> list[Table]:
    """The rules in patterns/, as written. The tests check them, so this need not."""

    def read() -> list[Table]:
        tables = (schema.parse(path, files.read_text(path) or "") for path in pattern_files())
        return [rule for table in tables for rule in table["rules"]]

    name = "builtin-" + native.checksum(files.encode(PACKAGE))
    return cached(places.cache, name, builtin_version(), read)


def checked_tables(places: Places, texts: dict[str, str]) -> dict[str, Table]:
    """Parse config files, given as {path: text}; raise one error that lists all their faults."""
    taken = {rule["id"] for rule in builtin_rules(places)}
    tables, problems = {}, []
    for path, text in texts.items():
        try:
            table = tables[path] = schema.parse(path, text)
        except schema.ConfigError as error:
            problems.append(str(error))
            continue
        found = schema.config_problems(table, from_user=path == places.user_config, taken=taken)
        problems += [f"{path}: {problem}" for problem in found]
    if problems:
        raise schema.ConfigError(problems)
    return tables


def compile_config(places: Places, texts: dict[str, str]) -> dict[str, Any]:
    tables = checked_tables(places, texts)
    user = tables.get(places.user_config, {})
    compiled: dict[str, Any] = {
        key: list(dict.fromkeys(item for table in tables.values() for item in table.get(key, [])))
        for key in schema.SETTINGS
    }
    compiled["deny_words"] = [word.strip().lower() for word in compiled["deny_words"]]
    # One list a file, so that a project's `!pattern` cannot lift the user's protection.
    compiled["protected_paths"] = [
        table["protected_paths"] for table in tables.values() if table.get("protected_paths")
    ]
    compiled["user_disabled_rules"] = user.get("disabled_rules", [])
    compiled["user_ignore_paths"] = user.get("ignore_paths", [])

    rules = [_with_default_checks(rule) for rule in builtin_rules(places)]
    rules += [rule for table in tables.values() for rule in table.get("rules", [])]
    compiled["rules"] = {rule["id"]: _pack(rule) for rule in rules}
    compiled["triggers"] = _triggers(rules)
    return compiled


def _with_default_checks(rule: Table) -> Table:
    return {**rule, "checks": ["not-filler", *rule.get("checks", [])]}


def _pack(rule: Table) -> bytes:
    """Packed one by one, so that a hook call unpacks only the rules it tries."""
    matcher = rule.get("matcher", "prefix" if rule.get("prefixes") else "keyword")
    return marshal.dumps(
        (rule.get("confidence", HIGH), rule.get("pattern", ""), rule.get("checks", []), matcher)
    )


def _triggers(rules: list[Table]) -> dict[str, tuple[tuple[str, str], ...]]:
    triggers: dict[str, tuple[tuple[str, str], ...]] = {}
    for rule in rules:
        words = [(prefix, prefix) for prefix in rule.get("prefixes", [])]
        words += [(keyword, "") for keyword in rule.get("keywords", [])]
        for word, prefix in words:
            triggers[word.lower()] = (*triggers.get(word.lower(), ()), (rule["id"], prefix))
    return triggers
