"""Runs everyday commands among planted secrets, and hands their output to the installed hook.

    python -m benchmarks.leaks [--fresh] [--tools BIN] [--show]

A command counts if its raw output shows 12 characters of a secret (or all of a shorter one), and
leaks if what the model gets still does. BIN holds a `python` with pandas, prettytable, pytest,
python-dotenv, pyyaml, rich and tabulate. A command whose program is missing does not count.
"""

import argparse
import base64
import html
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from urllib.parse import unquote

from benchmarks.planted import plant
from benchmarks.workbench import Workbench

_HOST, _PIECE, _BINARY_PIECE = "claude", 12, 9
_MASK = re.compile(r"\[REDACTED:[\w.-]+:\w+\]")


def spellings(secret: bytes) -> Iterator[str]:
    """Each piece as text, in base64 and as dumps give it, with only its letters and digits."""
    size = min(len(secret), _PIECE) if secret.isascii() else _BINARY_PIECE
    for piece in (secret[at : at + size] for at in range(len(secret) - size + 1)):
        pairs = [piece[at : at + 2][::-1] for at in range(0, size - 1, 2)]
        yield from (piece.hex(), piece.hex().upper(), b"".join(pairs).hex())
        yield b"".join(piece[at : at + 4][::-1] for at in range(0, size - 3, 4)).hex()
        yield from ("".join(format(int.from_bytes(p), f) for p in pairs) for f in ("06o", "05d"))
        yield from ("".join(format(byte, form) for byte in piece) for form in ("03o", "d", "08b"))
        yield _letters(base64.b64encode(piece).decode())
        if secret.isascii():
            yield from (_letters(piece.decode()), _letters(piece.decode()).upper())


def views(output: str) -> Iterator[str]:
    """The output as a reader could take it: unescaped, without offsets, and column by column."""
    output = _MASK.sub("MASK", output)
    plain = re.sub(r"\x1b\[[\d;]*[mK]|\\[nr0]|0x", "", output)
    plain = re.sub(r"\\u([\da-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), plain)
    rows = [re.split("[|\u2502\u2503]", line) for line in output.splitlines()]
    columns = "".join("".join(column) for column in zip_longest(*rows, fillvalue=""))
    cells = re.sub(r"(?m)^[\da-f]{6,8}:? |  \|?\S{1,16}\|?$", "", output)
    yield from map(_letters, (output, plain, html.unescape(unquote(plain)), columns, cells))


def _letters(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "", text)


class Pieces:
    def __init__(self, secrets: list[bytes]) -> None:
        self._by_length: dict[int, set[str]] = {}
        for spelling in (spelling for secret in secrets for spelling in spellings(secret)):
            self._by_length.setdefault(len(spelling), set()).add(spelling)

    def are_in(self, output: str) -> bool:
        return any(
            not pieces.isdisjoint(view[at : at + size] for at in range(len(view)))
            for view in set(views(output))
            for size, pieces in self._by_length.items()
        )


def as_the_model_gets_it(bench: Workbench, command: str, output: str) -> str | None:
    """None if the command is refused, or its output withheld."""
    if json.loads(bench.shell(_HOST, command).run().stdout):
        return None
    reply = json.loads(bench.shell(_HOST, command, output).run().stdout)
    if "could not check" in str(reply):
        return None
    specific = reply.get("hookSpecificOutput")
    return (
        specific["updatedToolOutput"]["stdout"] + specific["additionalContext"] if reply else output
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        None, None, __doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--fresh", action="store_true", help="the set that was not tuned to")
    parser.add_argument("--tools", type=Path, metavar="BIN", help="a folder to put first on PATH")
    parser.add_argument("--seed", type=int, default=0, help="for other secrets")
    parser.add_argument("--match", default="", help="only the commands that hold this text")
    parser.add_argument("--show", action="store_true", help="print what leaked")
    args = parser.parse_args()
    lines = Path(__file__).with_name(f"leaks_{'fresh' if args.fresh else 'tuned'}.txt").read_text()
    commands = [c for c in lines.splitlines() if c and not c.startswith("#") and args.match in c]
    outcomes: dict[str, list[str]] = {"masked": [], "leaked": [], "refused": [], "uncounted": []}
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder))
        pieces = Pieces(plant(bench, args.seed * 100))
        path = f"{args.tools.absolute()}:{bench.env['PATH']}" if args.tools else bench.env["PATH"]
        env = bench.env | {"PATH": path, "PYTHONPATH": ".", "TMPDIR": folder, "COLUMNS": "80"}
        bench.event(_HOST, {"hook_event_name": "SessionStart", "source": "startup"}).run()
        for command in commands:
            raw = subprocess.run(
                ["bash", "-c", command],
                cwd=bench.project,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ).stdout.decode(errors="replace")
            if not pieces.are_in(raw):
                outcome, seen = "uncounted", raw[-300:] or None
            elif (seen := as_the_model_gets_it(bench, command, raw)) is None:
                outcome = "refused"
            else:
                outcome = "leaked" if pieces.are_in(seen) else "masked"
            outcomes[outcome].append(command)
            if outcome != "masked":
                print(f"{outcome}: {command}", *([seen] if args.show and seen else []), sep="\n")
    print(f"{len(commands)} commands:", ", ".join(f"{len(v)} {k}" for k, v in outcomes.items()))
    return int(bool(outcomes["leaked"]))


if __name__ == "__main__":
    raise SystemExit(main())
