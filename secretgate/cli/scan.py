"""Find secrets in files, folders, stdin, staged changes or git history.

  secretgate scan                       this folder, less what git ignores
  secretgate scan --staged              what the next commit would add or change
  secretgate scan --history main..HEAD  what a branch's commits brought in
  secretgate scan --policy-from main    in CI: a pull request cannot suppress its own findings
  env | secretgate scan -               stdin

Archives and SQLite files are read too: a finding in one has the path outer.zip!inner/path.
A file that is named is always scanned. Pragmas, .secretgate.baseline, the config and
`secretgate allow` suppress findings. No report shows a secret.

Exit status: 0 clean, 1 findings, 2 an error or a file that could not be read.
"""

from __future__ import annotations

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from secretgate.cli import CLEAN, FAILED, FOUND
from secretgate.rules.catalog import Catalog
from secretgate.rules.rule import LOW, RANK
from secretgate.scan import gitleaks, options, report
from secretgate.scan.checkout import Checkout
from secretgate.scan.file_scanner import DETECT_SECRETS_BASELINE, STDIN, FileScanner
from secretgate.scan.git_sources import History, StagedFiles
from secretgate.scan.run import project_of, scan
from secretgate.scan.sarif import sarif_report
from secretgate.scan.scan_results import ScanResults
from secretgate.scan.scan_source import ScanSource
from secretgate.scan.tree import Tree
from secretgate.scan.trusted_ref import TrustedRef
from secretgate.system import SecretgateError, files, paths


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files and folders, or - for stdin (default: .)")
    in_git = parser.add_mutually_exclusive_group().add_argument
    in_git("--staged", action="store_true", help="scan the index, not the work tree")
    in_git(
        "--history",
        nargs="?",
        const="",
        metavar="RANGE",
        help="scan the files and messages of the commits in RANGE, as for `git log` "
        "(default: every branch, tag and stash)",
    )
    add("--format", choices=("text", "json", "sarif"), default="text", help="(default: text)")
    add("--confidence", choices=RANK, default=LOW, help="the least to report (default: low)")
    add("--path", default=STDIN, metavar="NAME", help="the file name to assume for stdin")
    add(
        "--policy-from",
        metavar="REF",
        help="take the config, baseline, pragmas, ignore rules and plugins from commit REF",
    )
    options.add_shared_options(parser)
    add(
        "--force-exclude",
        action="store_true",
        help="pass over a named file too if it is binary, or matches --exclude or ignore_paths",
    )


def run(args: Namespace) -> int:
    if args.history and not args.paths and _is_plainly_a_folder(args.history):
        args.paths, args.history = [args.history], ""
    locations = project_of(args.paths)
    ref = None
    if args.policy_from is not None:
        ref = TrustedRef(args.policy_from, locations, args.paths)
        locations = ref.locations
    scanner = FileScanner(
        locations,
        confidence=args.confidence,
        entropy=args.entropy,
        detect_secrets=args.detect_secrets,
        plugins=args.plugin,
        excerpts=args.format == "text",
        ref=ref,
    )
    results = scan(
        _source(args, scanner, ref), scanner, args.jobs, sys.stderr.isatty(), not args.no_archives
    )
    if ref:
        ref.finish(results)
    scanner.mask_report(results)
    results.notes += _import_notes(scanner)

    catalog = Catalog(locations, scanner.config_texts)
    if args.format == "sarif":
        print(sarif_report(results, locations, catalog))
    elif args.format == "json":
        print(report.json_report(results, catalog))
    else:
        report.print_text("\n".join(report.TextReport(results, locations.root, catalog).lines()))
    report.print_problems(results, locations.root)
    gc.freeze()  # spares the interpreter's last collections, a tenth of a small scan
    return FAILED if results.failures else FOUND if results.reported() else CLEAN


def _import_notes(scanner: FileScanner) -> Iterator[str]:
    root, config = scanner.locations.root, scanner.locations.project_config
    has_baseline = paths.exists(scanner.locations.baseline)
    if paths.exists(f"{root}/{DETECT_SECRETS_BASELINE}") and not has_baseline:
        yield f"Found {DETECT_SECRETS_BASELINE}: `secretgate baseline --import` adopts it."
    for name in gitleaks.unused_files(root, scanner.config_texts.get(config, "")):
        yield f"{name} is not in use: `secretgate baseline --import` adopts it."


def _is_plainly_a_folder(word: str) -> bool:
    """As in `--history .`: no revision is spelled like this, or holds a repository."""
    is_path = word.startswith((".", "/")) or word.endswith("/") or paths.exists(f"{word}/.git")
    return is_path and files.is_folder(word)


def _source(args: Namespace, scanner: FileScanner, ref: TrustedRef | None) -> ScanSource:
    locations, results, exclusions = (
        scanner.locations,
        ScanResults(),
        options.exclusions(args, scanner),
    )
    if STDIN in args.paths and (args.staged or args.history is not None):
        raise SecretgateError("stdin (-) cannot be combined with --staged or --history")
    if args.history is not None:
        revisions = args.history.split()
        history = History(locations, results, exclusions, args.paths, revisions, scanner)
        if ref:
            ref.require_whole_range(revisions)
        return history
    if args.staged:
        return StagedFiles(locations, results, exclusions, args.paths)
    tree = Tree(
        locations,
        results,
        exclusions,
        args.paths or ["."],
        git_ignores=not args.no_ignore,
        exclude_named=args.force_exclude,
        stdin_name=paths.slashed(args.path),
    )
    return Checkout(tree, ref, args.paths or ["."]) if ref else tree
