"""The command line. Each command is a module with `configure(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import os
import sys
from functools import partial
from importlib import import_module

from secretgate import __version__
from secretgate.api import scan_text
from secretgate.hook.entry import main as answer
from secretgate.system import SecretgateError, describe
from secretgate.system.own_command import runnable
from secretgate.system.reinstall import import_failure

CLEAN, FOUND, FAILED = 0, 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141
COMMANDS = {
    "install": "set up the hooks in your coding agents",
    "uninstall": "remove the hooks",
    "doctor": "check that the hooks are installed and obeyed",
    "scan": "find secrets in files, staged changes or git history",
    "exposure": "list the secrets that your agents have seen already, and scrub them",
    "redact": "copy stdin to stdout with each secret masked",
    "baseline": "accept today's findings, so that scans report only new ones",
    "allow": "let through one thing that was masked or refused",
    "pause": "stop blocking and masking for a while",
    "resume": "end a pause",
    "move": "move a hard-coded secret to a dotenv file without showing it",
    "rules": "list rules, check your own, or explain a line",
    "log": "show what the hooks blocked and masked",
    "hook": "answer one hook event from stdin",
}


def main() -> int:
    """Run a command. This is the one error boundary: a traceback could show a secret."""
    try:
        try:
            return _dispatch(sys.argv[1:])
        finally:
            _flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard(1)
        return _PIPE_CLOSED
    except Exception as error:
        is_broken = isinstance(error, ImportError)
        cause = import_failure(getattr(error, "name", ""), []) if is_broken else describe(error)
        try:
            print(f"secretgate: {runnable(_without_tokens(cause))}", file=sys.stderr, flush=True)
        except OSError:
            _discard(2)
        return FAILED


def _flush() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        _discard(1)
        raise


def _discard(descriptor: int) -> None:
    """At exit the interpreter would try again to write what is left, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _without_tokens(message: str) -> str:
    """A message may repeat a name or an argument, and that may be a token."""
    try:
        findings = scan_text(message)
    except Exception:  # the engine itself is what failed
        return message
    for finding in reversed(findings):
        if finding.confidence == "high":
            message = f"{message[: finding.start]}[REDACTED]{message[finding.end :]}"
    return message


def _dispatch(argv: list[str]) -> int:
    if len(argv) in (2, 3) and argv[0] == "hook" and not any(w.startswith("-") for w in argv):
        answer(*argv[1:])  # committed hook entries come this way, and argparse is slow to load

    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115  it lasts until the exit
    if sys.stdout is None:
        raise SecretgateError("stdout is closed")

    # Left to find the width itself, argparse would import a tenth of a small scan.
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    formatter = partial(argparse.RawDescriptionHelpFormatter, width=(columns or 80) - 2)
    parser = argparse.ArgumentParser(
        prog="secretgate",
        formatter_class=formatter,
        description="Keeps secrets out of what coding agents write, run and send to a model.",
        epilog="Run 'secretgate COMMAND --help' for a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"secretgate {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    if argv and argv[0] in COMMANDS:
        module = import_module(f"secretgate.cli.{argv[0]}")
        command = commands.add_parser(
            argv[0], description=module.__doc__, formatter_class=formatter
        )
        module.configure(command)
        args, rest = command.parse_known_args(argv[1:])
        if rest:  # mixing options and operands is slow, and would lose a `--`
            args = (command.parse_args if "--" in argv else command.parse_intermixed_args)(argv[1:])
        status: int = module.run(args)
        return status
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv or ["--help"])
    return FAILED
