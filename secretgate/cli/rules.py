"""List the rules, check your own, or explain why a line was or was not flagged.

  secretgate rules                      every rule, with its confidence and where to revoke
  secretgate rules check [FILE...]      your config files, with each rule's positives and negatives
  secretgate rules explain FILE[:LINE]  what the rules make of a file or one line; - reads stdin

An explanation gives places and reasons, and never the text itself.

Exit status: 0 all is well, 1 explain found something flagged, 2 a fault or an error.
"""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator

from secretgate.cli import CLEAN, FAILED, FOUND
from secretgate.engine.detector import Detector
from secretgate.engine.finding import PIECE
from secretgate.engine.overlaps import settle
from secretgate.engine.search import Note
from secretgate.policy.confidence import CERTAIN, WRITE
from secretgate.policy.project import Project
from secretgate.rules import compiler, schema
from secretgate.rules.config import MAX_CONFIG_BYTES, Config, config_texts
from secretgate.rules.globs import is_absolute_path
from secretgate.rules.merging import merged_settings
from secretgate.rules.rule import (
    DECODERS,
    DENY_WORD,
    HIGH,
    HIGH_ENTROPY,
    KNOWN_PIECE,
    KNOWN_VALUE,
    LOW,
    MEDIUM,
    SECRET_OUTPUT,
)
from secretgate.rules.samples import expand
from secretgate.rules.schema import Table
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.locations import Locations

_EFFECTS = {
    HIGH: "masked, reported and blocked",
    MEDIUM: "masked, reported and blocked",
    LOW: "masked and reported, but not blocked",
}
# By the least confidence at which a write to the file is blocked.
_EXEMPTIONS = {
    HIGH: "This is a test, example or doc, so the hooks act only on high confidence here.\n",
    CERTAIN: "Git will not commit this file, so only high confidence blocks a write to it.\n",
}
_SEEDS = range(3)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = ["list", "check", "explain"]
    parser.add_argument("action", nargs="?", choices=actions, default="list", help="default: list")
    parser.add_argument("files", nargs="*", metavar="FILE", help="to check or to explain")
    parser.add_argument("--path", metavar="NAME", help="what kind of file stdin is, for explain")


def run(args: argparse.Namespace) -> int:
    locations = Locations()
    if args.action == "check":
        return _check(locations, args.files)
    if len(args.files) != (args.action == "explain"):
        raise SecretgateError("use 'rules', 'rules check [FILE...]' or 'rules explain FILE[:LINE]'")
    if args.action == "explain":
        return _explain(locations, args.files[0], args.path)
    return _list(locations)


def _list(locations: Locations) -> int:
    tables = compiler.checked_tables(locations, config_texts(locations)).values()
    disabled = {id for table in tables for id in table.get("disabled_rules", [])}
    own = [rule for table in tables for rule in table.get("rules", [])]
    rules = sorted(compiler.builtin_rules(locations), key=lambda rule: rule["id"]) + own
    width = max(len(rule["id"]) for rule in rules)
    for rule in rules:
        state = "off" if rule["id"] in disabled else rule.get("confidence", HIGH)
        about = rule.get("description", "")
        if place := rule.get("revoke"):
            about += f" (revoke: {place})"
        print(printable(f"{rule['id']:{width}}  {state:6}  {about.strip()}".rstrip()))
    return CLEAN


def _read(name: str, limit: int = files.MAX_FILE_BYTES) -> str:
    text = files.read_text(name, limit)
    if text is None:
        raise SecretgateError(f"{printable(name)}: no such file")
    return text


def _check(locations: Locations, names: list[str]) -> int:
    texts = {paths.absolute(name): _read(name, MAX_CONFIG_BYTES) for name in names}
    texts = texts or config_texts(locations)
    problems, count = list[str](), 0
    try:
        problems += _idle_settings(locations, compiler.checked_tables(locations, texts))
    except schema.ConfigError as error:
        problems += str(error).splitlines()
    for path, text in texts.items():
        for rule in _sound_rules(path, text):
            count += 1
            found = _example_problems(locations, rule)
            problems += [printable(schema.located(path, f"rule {rule['id']}: {p}")) for p in found]
    if problems:
        print("\n".join(problems), file=sys.stderr)
        return FAILED
    checked = printable(", ".join(texts))
    print(
        f"No problems in {checked}. Rules checked: {count}." if texts else "No config file found."
    )
    return CLEAN


def _idle_settings(locations: Locations, tables: dict[str, Table]) -> Iterator[str]:
    """What does nothing. It does not keep a config from loading: it may serve another version."""
    texts = config_texts(locations)
    own = [rule for path in texts for rule in _sound_rules(path, texts[path])]
    own += [rule for table in tables.values() for rule in table.get("rules", [])]
    known = [rule.id for rule in Config.of(locations, {}).rules()] + [rule["id"] for rule in own]
    known += DENY_WORD, HIGH_ENTROPY, KNOWN_PIECE, KNOWN_VALUE, SECRET_OUTPUT
    yield from merged_settings(locations, tables)["ignored"]
    for path, table in tables.items():
        problems = [
            f"disabled_rules: unknown rule {id!r}{schema.suggestion(id, known)}"
            for id in table.get("disabled_rules", [])
            if id not in known and not id.startswith("detect-secrets.")
        ] + [
            f"{key}: pattern #{number} must start at the project's root, or with ~/"
            for key in schema.GLOB_SETTINGS
            for number, pattern in enumerate(table.get(key, []), 1)
            if pattern.startswith("../") or is_absolute_path(pattern, locations)
        ]
        yield from (printable(schema.located(path, problem)) for problem in problems)


def _sound_rules(path: str, text: str) -> list[Table]:
    try:
        rules = schema.parse(path, text).get("rules")
    except schema.ConfigError:
        return []
    tables = [rule for rule in rules if isinstance(rule, dict)] if isinstance(rules, list) else []
    return [rule for rule in tables if not any(schema.rule_problems(rule))]


def _example_problems(locations: Locations, rule: Table) -> Iterator[str]:
    """Examples go through the whole engine, so that a wrong keyword shows too."""
    config = Config(compiler.compile_tables(locations, {"": {"rules": [rule]}}), locations.cache)
    others = {other.id for other in config.rules() if other.matcher not in DECODERS} - {rule["id"]}
    engine = Detector(config, disabled=others)
    for field, wanted in (("positives", True), ("negatives", False)):
        for number, template in enumerate(rule.get(field, []), 1):
            samples = [expand(template, random.Random(seed)) for seed in _SEEDS]
            try:
                if any(bool(engine.scan(sample)) != wanted for sample in samples):
                    yield f"{field}: #{number} is {'not ' * wanted}flagged"
            except SecretgateError:
                yield f"pattern: too slow on #{number} of the {field}"


def _explain(locations: Locations, target: str, hint: str | None) -> int:
    name, _, number = target.rpartition(":")
    if not (name and number.isascii() and number.isdigit()) or paths.exists(target):
        name, number = target, ""
    if name == "-":
        text = files.decode(files.stdin().read())
    else:
        text, hint = _read(name), hint or paths.relative(paths.absolute(name), locations.root)
    if number and not 1 <= int(number) <= text.rstrip("\n").count("\n") + 1:
        raise SecretgateError(f"{printable(name)} has no line {number}")

    project = Project(locations)
    project.load_config()
    project.inventory.discover()
    hint = hint and paths.slashed(hint)
    remarks = _remarks(Detector(project.config, deny_words=True), text, hint)
    remarks |= _own_secret_remarks(project, text)
    line, position, shown, flagged = 1, 0, False, False
    for start, is_finding, remark in sorted(remarks):
        line, position = line + text.count("\n", position, start), start
        if not number or line == int(number):
            column = start - text.rfind("\n", 0, start)
            print(printable(f"{name}:{line}:{column}: {remark}"))
            shown, flagged = True, flagged or is_finding
    if not shown:
        print(
            "Not flagged: no rule's prefix is there, and no keyword with a likely value after it."
        )
    if flagged and hint:
        least = project.least_confidence(WRITE, paths.absolute(hint, locations.root))
        print(_EXEMPTIONS.get(least, ""), end="")
    return FOUND if flagged else CLEAN


def _own_secret_remarks(project: Project, text: str) -> set[tuple[int, bool, str]]:
    """The hooks know these by their value, whatever the rules make of them."""
    remarks = set()
    for finding in settle(project.inventory.known().find(text)):
        if finding.rule not in project.config.disabled_rules:
            sources = {project.inventory.short_path(path) for _, path in finding.origins}
            what = "part of " * (finding.kind == PIECE) + "one of your own secrets"
            reason = f"it is {what}, from {', '.join(map(project.shown, sorted(sources)))}"
            remarks.add((finding.start, True, f"flagged by {finding.rule} ({HIGH}): {reason}"))
    return remarks


def _remarks(engine: Detector, text: str, path: str | None) -> set[tuple[int, bool, str]]:
    """(position, whether it is flagged, remark) for each finding and each near miss."""
    notes: list[Note] = []
    remarks, covered = set(), set[int]()
    findings = engine.scan(text, path, notes)
    reasons = {(start, rule): reason for start, rule, reason in notes}
    for finding in findings:
        reason = reasons.get((finding.start, finding.rule), "it has this rule's format")
        is_on = finding.rule not in engine.config.disabled_rules
        effect = _EFFECTS[finding.confidence] if is_on else "not reported: disabled_rules names it"
        remark = f"flagged by {finding.rule} ({finding.confidence}): {reason}; {effect}"
        remarks |= {(start, is_on, remark) for start, _ in finding.parts}
        covered.update(range(finding.start - 40, finding.end))
    near_misses = [note for note in notes if note[0] not in covered]
    return remarks | {(at, False, f"not flagged by {rule}: {why}") for at, rule, why in near_misses}
