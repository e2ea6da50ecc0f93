"""Accept today's findings, so that scans and hooks report only new ones.

  secretgate baseline            add what a scan of the project finds
  secretgate baseline --prune    drop the entries whose value is gone, and add nothing
  secretgate baseline --import   adopt .secrets.baseline, .gitleaks.toml and .gitleaksignore

Entries go into .secretgate.baseline at the project's root, which is meant to be committed.
Each accepts one value in one file, wherever in the file it moves.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from secretgate.cli import CLEAN, FAILED
from secretgate.scan import baseline_writer, gitleaks, options, pruning
from secretgate.scan.baseline_writer import HISTORY, Entry
from secretgate.scan.containers import outer_paths
from secretgate.scan.detect_secrets_import import DetectSecretsImport
from secretgate.scan.file_scanner import DETECT_SECRETS_BASELINE, STDIN, FileScanner
from secretgate.scan.git_sources import History
from secretgate.scan.gitleaks.importer import GitleaksImport
from secretgate.scan.report import print_problems, print_text
from secretgate.scan.run import project_of, scan
from secretgate.scan.scan_results import ScanResults
from secretgate.scan.scan_source import ScanSource
from secretgate.scan.tree import Tree
from secretgate.system import SecretgateError, files, paths, printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="only these files and folders (default: all)")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--prune", action="store_true", help="drop stale entries, and add nothing")
    action(
        "--import",
        dest="adopt",
        nargs="?",
        const="",
        metavar="FILE",
        help="adopt this gitleaks or detect-secrets file (default: each at the project's root)",
    )
    add(HISTORY, action="store_true", help="also take the findings in git history")
    options.add_shared_options(parser)


def run(args: Namespace) -> int:
    if STDIN in args.paths:
        raise SecretgateError("a baseline holds the findings of files, not of stdin")
    locations = project_of(args.paths)
    scanner = FileScanner(
        locations, entropy=args.entropy, detect_secrets=args.detect_secrets, plugins=args.plugin
    )
    old, results = scanner.baseline.entries, ScanResults()
    if args.adopt is not None:
        entries = _imported(args, scanner, results)
    elif args.prune:
        entries = _pruned(args, scanner, results)
    else:
        excluded = options.exclusions(args, scanner)
        found = _found(args, scanner, args.paths or [locations.root], excluded, results)
        entries = baseline_writer.merged(old, found)
    if old or not args.prune:
        baseline_writer.save(locations, entries)
    name = printable(paths.relative(locations.baseline, paths.absolute(".")))
    added, removed = len(entries.keys() - old.keys()), len(old.keys() - entries.keys())
    changes = [f"{added:,} added"] * (not args.prune)
    changes += [f"{removed:,} removed"] * bool(args.prune or removed)
    print_text(f"{name}: {', '.join(changes)}, {len(entries):,} in all.")
    scanner.mask_report(results)
    print_problems(results, locations.root)
    return FAILED if results.failures else CLEAN


def _widening_options(args: Namespace) -> list[str]:
    given = {"--entropy": args.entropy, "--detect-secrets": args.detect_secrets}
    return [name for name, value in {**given, "--plugin": args.plugin}.items() if value]


def _found(
    args: Namespace,
    scanner: FileScanner,
    targets: list[str],
    excluded: list[list[str]],
    problems: ScanResults,
) -> dict[str, Entry]:
    needs = _widening_options(args)
    found: dict[str, Entry] = {}
    locations = scanner.locations
    tree = Tree(locations, ScanResults(), excluded, targets, git_ignores=not args.no_ignore)
    sources: list[tuple[ScanSource, list[str]]] = [(tree, [])]
    if args.history:  # last, so that a value that is in both is kept until it has left both
        history = History(
            locations, ScanResults(), excluded, args.paths, [], scanner, every_copy=True
        )
        sources.append((history, [HISTORY]))
    for source, more in sources:
        results = scan(source, scanner, args.jobs, sys.stderr.isatty(), not args.no_archives)
        scanner.mask_report(results)  # a file's name can hold a secret
        found |= baseline_writer.entries_of(results, needs + more)
        problems.failures += results.failures
        problems.skipped += results.unread()
        problems.notes += results.notes
    return found


def _pruned(args: Namespace, scanner: FileScanner, problems: ScanResults) -> dict[str, Entry]:
    """The entries' own files are scanned by name, so that no ignore rule makes one look stale."""
    locations, entries = scanner.locations, scanner.baseline.entries
    given = _widening_options(args) + [HISTORY] * args.history
    doubtful = pruning.checkable_entries(scanner, args.paths, given, not args.no_archives)
    present = [x for x in set(doubtful.values()) if not (pruning.is_gone(x) or files.is_folder(x))]
    found = _found(args, scanner, sorted(present), [], problems)
    unread = {
        paths.relative(path, locations.root) for path, _ in problems.failures + problems.skipped
    }
    return {
        key: entry
        for key, entry in entries.items()
        if key in found
        or key not in doubtful
        or not unread.isdisjoint([entry["path"], *outer_paths(entry["path"])])
    }


def _imported(args: Namespace, scanner: FileScanner, problems: ScanResults) -> dict[str, Entry]:
    """Nothing is saved until every file has been read."""
    locations = scanner.locations
    config, ignore, theirs = _files_to_import(args.adopt, locations.root)
    entries, from_gitleaks = scanner.baseline.entries, None
    if config or ignore:
        from_gitleaks = GitleaksImport(locations, config, ignore, problems, args.history)
        entries = baseline_writer.merged(entries, from_gitleaks.entries)
    if theirs:
        entries = _adopted(theirs, entries, scanner, problems)
    if from_gitleaks:
        from_gitleaks.save_config()
        print_text("\n".join(from_gitleaks.summary))
    return entries


def _files_to_import(named: str, root: str) -> list[str]:
    """Gitleaks' config and ignore file, and detect-secrets' baseline; empty where there is none."""
    if named.lower().endswith(".toml"):
        return [named, "", ""]
    if named:
        return ["", named, ""] if "leaksignore" in paths.name(named).lower() else ["", "", named]
    usual = gitleaks.CONFIG_FILE, gitleaks.IGNORE_FILE, DETECT_SECRETS_BASELINE
    found = [f"{root}/{name}" * paths.exists(f"{root}/{name}") for name in usual]
    if not any(found):
        missing = f"{root}/{DETECT_SECRETS_BASELINE}: no such file, nor {' or '.join(usual[:2])}"
        raise SecretgateError(printable(missing))
    return found


def _adopted(
    file: str, old: dict[str, Entry], scanner: FileScanner, problems: ScanResults
) -> dict[str, Entry]:
    imported = DetectSecretsImport(file, scanner, problems)
    lines = [f"  {count:,} {outcome}" for outcome, count in sorted(imported.tally.items())]
    heading = f"Entries in {printable(paths.name(file))}: {imported.tally.total():,}"
    print_text("\n".join([heading, *lines, *imported.notes]))
    entries = imported.entries | old
    return {key: entry for key, entry in entries.items() if key not in imported.real}
