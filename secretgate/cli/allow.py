"""Let through one thing that secretgate refused. Agents cannot run this.

The ID is in the message that you were shown, and in `secretgate log`. It permits only what was
refused: showing a value to the model, writing it to that file, committing it, and so on. That holds
in every worktree of this project until you revoke it. A refused command passes once.

With --in-scans, the tag of a mask in a scan's report takes that value out of your own scans.
"""

from __future__ import annotations

import argparse
import re
import time

from secretgate.cli import CLEAN
from secretgate.policy import audit
from secretgate.policy.allows import ONCE, Allow, Allows, allow_id
from secretgate.policy.confidence import REPORT, SHOW
from secretgate.rules.config import system_forbids
from secretgate.rules.enforcement import ALLOW
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.git_sources import History
from secretgate.scan.run import scan
from secretgate.scan.scan_results import ScanResults
from secretgate.scan.scan_source import ScanSource
from secretgate.scan.tree import Tree
from secretgate.system import SecretgateError, printable
from secretgate.system.durations import local_time, parse_duration
from secretgate.system.locations import Locations, work_tree
from secretgate.system.own_command import runnable
from secretgate.system.worktrees import main_checkout

_FIELDS = ("permission", "tag", "rule", "name", "path")
_GRANTED, _REVOKED = "allow", "revoke"  # in the log
_WORDING = {
    SHOW: "show {value} to the model",
    REPORT: "leave {value} out of your scans",
    ONCE: "make the call that {rule} stopped, once",
    "write": "write {value} to {path}",
    "commit": "commit {value} in {path}",
    "push": "push {value} in {path}",
    "upload": "upload {value} from {path}",
    "send": "put {value} in a command",
    "pass": "put {value} in a tool's arguments",
    "search": "search for {value}",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="an id, or a whole mask")
    parser.add_argument("--for", dest="duration", help="let it expire: 10m, 2h, 7d")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--in-scans", action="store_true", help="leave these out of your scans")
    mode.add_argument("--revoke", action="store_true", help="withdraw these ids")
    mode.add_argument("--list", action="store_true", help="show what is allowed in this project")


def run(args: argparse.Namespace) -> int:
    if args.list == bool(args.ids):
        raise SecretgateError("give either one or more ids, or --list")
    locations, ids = Locations(), list(dict.fromkeys(map(parse_tag, args.ids)))
    if system_forbids(locations, ALLOW):
        raise SecretgateError(f"{locations.system_config} forbids allow, and no earlier one counts")
    if args.list:
        _list(locations)
    elif args.revoke:
        _revoke(locations, ids)
    else:
        expires = time.time() + parse_duration(args.duration) if args.duration else None
        _grant(locations, _look_up(locations, ids, args.in_scans), expires)
    return CLEAN


def parse_tag(given: str) -> str:
    match = re.fullmatch(r"(?:\[redacted:[\w.-]+:)?([0-9a-f]{8})\]?", given.strip().lower())
    if not match:  # not quoted back: it may be the secret itself
        raise SecretgateError("an id is the 8 hex digits that end a mask or a refusal")
    return match[1]


def _look_up(locations: Locations, ids: list[str], in_scans: bool) -> dict[str, Allow]:
    """What each id stands for, by its allow's own id. If one is unknown, none is granted."""
    known = {} if in_scans else _refusals(locations)
    if any(id not in known for id in ids):
        known = _scan_findings(locations, in_history=False) | known
    if in_scans and any(id not in known for id in ids) and work_tree(locations.root):
        known = _scan_findings(locations, in_history=True) | known
    if unknown := [id for id in ids if id not in known]:
        raise SecretgateError(
            f"{', '.join(unknown)} matches nothing that was refused, masked or found in "
            f"{printable(locations.root)}, so nothing was changed. Run this in the project that "
            "the agent works in; `secretgate log` lists its ids"
        )
    return {known[id]["id"]: {field: known[id].get(field, "") for field in _FIELDS} for id in ids}


def _refusals(locations: Locations) -> dict[str, audit.Record]:
    """By id. A value's tag stands for its latest refusal, unless it is itself a mask's id."""
    records = [r for r in audit.read(locations) if r.get("verdict") not in (_GRANTED, _REVOKED)]
    records = [record for record in records if record.get("permission") in _WORDING]
    home = main_checkout(locations.root)
    ours = {root for root in {r["project"] for r in records} if main_checkout(root) == home}
    records = [record for record in records if record["project"] in ours]
    return {r["tag"]: r for r in records} | {r["id"]: r for r in records}


def _scan_findings(locations: Locations, in_history: bool) -> dict[str, audit.Record]:
    scanner = FileScanner(locations, excerpts=True)
    exclusions = [scanner.config.ignore_paths]
    source: ScanSource
    if in_history:
        source = History(locations, ScanResults(), exclusions, [], [], scanner)
    else:
        source = Tree(locations, ScanResults(), exclusions, [locations.root])
    results = scan(source, scanner, 0, False)
    scanner.mask_report(results)
    return {
        leak.tag: {
            "id": allow_id(REPORT, leak.tag),
            "permission": REPORT,
            "tag": leak.tag,
            "rule": leak.rule,
            "path": leak.path,
        }
        for leak in results.leaks
    }


def _grant(locations: Locations, wanted: dict[str, Allow], expires: float | None) -> None:
    allows = Allows(locations)
    for id, about in wanted.items():
        allow = {**about, "created": time.time(), "expires": expires}
        allows.grant(id, allow)
        audit.record_command(locations, _GRANTED, {"id": id, **about})
        print(runnable(f"Allowed: {_described(allow)}. To undo: secretgate allow --revoke {id}"))


def _revoke(locations: Locations, ids: list[str]) -> None:
    allows = Allows(locations)
    for given in ids:
        standing = allows.standing().items()
        matching = {id: allow for id, allow in standing if given in (id, allow.get("tag"))}
        if not matching:
            raise SecretgateError(f"{given} is not allowed in {printable(locations.root)}")
        for id, allow in matching.items():
            allows.revoke(id)
            about = {field: allow.get(field, "") for field in _FIELDS}
            audit.record_command(locations, _REVOKED, {"id": id, **about})
            print(f"Revoked {id}.")


def _list(locations: Locations) -> None:
    lines = [f"{id}  {_described(allow)}" for id, allow in Allows(locations).standing().items()]
    print("\n".join(lines) or f"Nothing is allowed in {printable(locations.root)}.")


def _described(allow: Allow) -> str:
    if not allow:
        return "every use of this value, or this call once (allowed with secretgate 0.1)"
    value = f"{allow['name']} ({allow['rule']})" if allow["name"] else f"this {allow['rule']}"
    wording, path = _WORDING[allow["permission"]], allow["path"]
    action = wording.format(value=value, rule=allow["rule"], path=path or "the environment")
    seen = f" (seen in {path})" if path and "{path}" not in wording else ""
    until = f" until {local_time(allow['expires'])}" if allow["expires"] else ""
    return printable(f"{action}{seen}, from {local_time(allow['created'])}{until}")
