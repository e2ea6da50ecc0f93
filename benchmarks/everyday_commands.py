"""Shows the hook the commands in real READMEs, CI files, Dockerfiles and scripts. None is run.

    python -m benchmarks.everyday_commands CHECKOUT... [--show]

Some of those commands are rightly denied, such as a download piped to a shell: --show prints each
denial, so that it can be judged. The project is made in TMPDIR: under /tmp, `rm -rf /tmp/*` would
delete it, and is denied for that.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.planted import add_inventory_option, use_inventory
from benchmarks.timing import environment
from secretgate.hosts import CATALOG
from secretgate.policy.call import Call
from secretgate.policy.gate import Gate
from secretgate.shell.quick_path import needs_parser, plain_steps
from secretgate.system import describe
from secretgate.system.locations import Locations

_FENCE = re.compile(r"(?ms)^ *```(?:sh|bash|shell|console|zsh)\s*\n(.*?)^ *```")
_CI_STEP = re.compile(r"(?m)^( *)(?:- )?run: *(?:[|>]-?\n((?:\1  .*\n|\n)+)|(.+))")
_DOCKER_STEP = re.compile(r"(?m)^RUN ((?:.*\\\n)*.*)")
_LINE = re.compile(r"(?m)^ *(?:\$ )?([a-z./](?:.*\\\n)*.*)")
_PER_CHECKOUT = 300


def commands_in(path: Path) -> Iterator[str]:
    name = path.name.lower()
    if not name.endswith((".md", ".yml", ".yaml", ".sh", "dockerfile")) or not path.is_file():
        return
    text = path.read_text("utf-8", "replace")
    if name.endswith(".md"):
        yield from (line for block in _FENCE.findall(text) for line in _LINE.findall(block))
    elif name.endswith(".sh"):
        yield from _LINE.findall(text)
    elif name.endswith("dockerfile"):
        yield from _DOCKER_STEP.findall(text)
    else:
        yield from (line or textwrap.dedent(block) for _, block, line in _CI_STEP.findall(text))


def make_repository(project: Path) -> None:
    """A clean work tree, with all of its history on its remote."""
    project.mkdir(parents=True)
    (project / "README.md").write_text("# Project\n")
    for command in (
        "init",
        "add .",
        "-c user.name=Mira -c user.email=mira@example.com commit -m Start",
        "init --bare ../remote",
        "remote add origin ../remote",
        "push -u origin HEAD",
    ):
        subprocess.run(["git", *command.split()], cwd=project, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print each denied command")
    add_inventory_option(parser)
    args = parser.parse_args()
    commands: set[str] = set()
    for checkout in args.checkouts:
        own = sorted({command for path in checkout.rglob("*") for command in commands_in(path)})
        commands.update(random.Random(0).sample(own, min(len(own), _PER_CHECKOUT)))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(environment(Path(scratch, "home")))
        project = Path(scratch, "home", "project")
        make_repository(project)
        use_inventory(args.inventory, Path(scratch))
        os.chdir(project)
        denied: Counter[str] = Counter()
        for command in sorted(commands):
            try:
                call = Call("shell", {}, str(project), command=command)
                verdict = Gate(Locations(), CATALOG).before(call)
                cause = verdict and verdict.hits[0].rule
            except Exception as error:
                cause = describe(error)
            if cause:
                denied[cause] += 1
                if args.show:
                    print(f"{cause}: {command!r}")
        plain = [plain_steps(command, str(project), scratch) for command in commands]
        parsed = sum(steps is None or needs_parser(steps) for steps in plain)
    total = len(commands)
    print(f"{total} commands, {parsed / total:.0%} parsed, {denied.total() / total:.2%} denied")
    print(dict(denied.most_common()))


if __name__ == "__main__":
    main()
