"""Times `secretgate scan` beside Kingfisher and detect-secrets, and measures how it scales.

Both scanners open archives, as they do by default.
"""

import gzip
import os
import random
import shutil
import subprocess
import sysconfig
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import BARE_PYTHON, BIN, Command, Row, environment, interleave

GROUP = "scan"
SCAN: list[str | Path] = [BIN / "secretgate", "scan"]
_OFFLINE = ["--no-validate", "--no-update-check"]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LARGE_BYTES, _LARGE_FILES = 100e6, 10_000  # the budget is for a corpus of this size
_LONG_HISTORY = 20_000  # commits
_SAMPLE_BYTES = 2e6  # detect-secrets would need a quarter of an hour for a whole corpus


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("scan").add_argument
    add("--corpus", type=Path, action="append", help="a tree (default: the standard library)")
    add("--history", type=Path, action="append", default=[], help="a git repository")
    add("--kingfisher", default=shutil.which("kingfisher"), help="its command (default: on PATH)")
    add("--scan-rounds", type=int, default=11, help="runs of each scan (default: 11)")
    add("--huge-megabytes", type=int, default=2048, help="the huge file's size (default: 2048)")


def measure(options: Namespace) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Path(folder), options)
        corpora = [path.resolve() for path in options.corpus or [_STANDARD_LIBRARY]]
        return [
            *[bench.tree(corpus) for corpus in corpora],
            bench.detect_secrets(corpora[0]),
            *bench.first_scans(corpora[0]),
            *[bench.history(repository.resolve()) for repository in options.history],
            *bench.small(),
            bench.many_files(),
            *bench.archives(),
            *bench.huge_file(),
        ]


class _Bench:
    def __init__(self, folder: Path, options: Namespace) -> None:
        self._folder = folder
        self._options = options
        self._env = environment(folder / "home")
        sources = sorted(_STANDARD_LIBRARY.glob("*.py"))
        self._source = b"".join(path.read_bytes() for path in sources)

    def _command(self, cwd: Path, *argv: str | Path) -> Command:
        """A command that is known to work: a quick failure must not pass for a quick scan."""
        command = Command(argv, cwd, self._env)
        done = command.run()
        if done.returncode not in (0, 1, 200):  # Kingfisher's status for findings is 200
            raise RuntimeError(f"{argv} failed: {done.stderr[-500:]!r}")
        return command

    def _project(self, name: str) -> Path:
        subprocess.run(["git", "init", "-q", name], cwd=self._folder, env=self._env, check=True)
        return self._folder / name

    def _beside_kingfisher(
        self, name: str, folder: Path, ours: list[str], theirs: list[str], budget: float | None
    ) -> Row:
        commands = [self._command(folder, *SCAN, *ours)]
        if kingfisher := self._options.kingfisher:
            program = os.path.abspath(shutil.which(kingfisher) or kingfisher)
            commands.append(self._command(folder, program, "scan", ".", *_OFFLINE, *theirs))
        interleave(commands, self._options.scan_rounds, warm_up=0)
        seconds = [command.median for command in commands]
        if not kingfisher:
            return Row(GROUP, name, seconds[0], "s", note="Kingfisher was not found")
        note = "{:.2f} s against {:.2f} s".format(*seconds)
        return Row(GROUP, name, seconds[0] / seconds[1], "x Kingfisher", budget, note)

    def tree(self, corpus: Path) -> Row:
        sizes = [path.stat().st_size for path in _files(corpus)]
        name = f"{corpus.name}: {sum(sizes) / 1e6:.0f} MB in {len(sizes):,} files"
        budget = 1 / 3.5 if sum(sizes) >= _LARGE_BYTES and len(sizes) > _LARGE_FILES else None
        return self._beside_kingfisher(name, corpus, [], ["--git-history", "none"], budget)

    def history(self, repository: Path) -> Row:
        count = ["git", "rev-list", "--all", "--count"]
        commits = int(subprocess.check_output(count, cwd=repository, env=self._env))
        name = f"history of {repository.name}: {commits:,} commits"
        budget = 1 / 2.5 if commits > _LONG_HISTORY else 1 / 2
        return self._beside_kingfisher(name, repository, ["--history"], [], budget)

    def detect_secrets(self, corpus: Path) -> Row:
        sample, size, files = self._project("sample"), 0, sorted(_files(corpus))
        random.Random(0).shuffle(files)
        for number, path in enumerate(files):
            if size < _SAMPLE_BYTES and path.stat().st_size < _SAMPLE_BYTES / 10:
                size += path.stat().st_size
                shutil.copy(path, sample / f"{number}-{path.name}")
        ours = self._command(sample, *SCAN)
        argv: list[str | Path] = [BIN / "detect-secrets", "scan", "--all-files", "--no-verify"]
        theirs = Command(argv, sample, self._env)
        interleave([ours, theirs], 1, warm_up=0)
        name = f"a random {size / 1e6:.0f} MB of {corpus.name}"
        note = f"{ours.median:.2f} s against {theirs.median:.1f} s"
        return Row(GROUP, name, ours.median / theirs.median, "x detect-secrets", note=note)

    def first_scans(self, corpus: Path) -> Iterator[Row]:
        """As in CI, where neither scanner finds a cache."""
        project = self._project("modules")
        for path in _STANDARD_LIBRARY.glob("*.py"):
            shutil.copy(path, project)
        kingfisher = shutil.which(self._options.kingfisher or "kingfisher")
        theirs = [os.path.abspath(kingfisher or ""), "scan", ".", *_OFFLINE, "--git-history=none"]
        for folder in (project, corpus) if kingfisher else ():
            home = Path(tempfile.mkdtemp(dir=self._folder)) / "home"
            commands = [Command(argv, folder, environment(home)) for argv in (SCAN, theirs)]
            interleave(commands, 1, warm_up=0)
            ours, peer = (command.median for command in commands)
            note = f"{ours:.2f} s against {peer:.2f} s"
            yield Row(GROUP, f"first scan of {folder.name}", ours / peer, "x Kingfisher", note=note)

    def small(self) -> Iterator[Row]:
        project = self._project("small")
        shutil.copy(_STANDARD_LIBRARY / "netrc.py", project)
        subprocess.run(["git", "add", "."], cwd=project, env=self._env, check=True)
        bare = self._command(project, *BARE_PYTHON)
        scans = {
            "one small file": self._command(project, *SCAN, "netrc.py"),
            "a small staged change": self._command(project, *SCAN, "--staged"),
        }
        interleave([bare, *scans.values()], 5 * self._options.scan_rounds)
        for name, scan in scans.items():
            note = f"{scan.median * 1000:.0f} ms against {bare.median * 1000:.1f} ms"
            yield Row(GROUP, name, scan.median / bare.median, "x bare", 5, note)

    def many_files(self) -> Row:
        scans, size = [], 4096
        for count in (10_000, 100_000):
            project = self._project(f"files-{count}")
            for number in range(count):
                path = project / f"{number // 100}/{number}.py"
                path.parent.mkdir(exist_ok=True)
                start = number % 1000 * size
                path.write_bytes(self._source[start : start + size])
            scans.append(self._command(project, *SCAN))
        interleave(scans, self._options.scan_rounds, warm_up=0)
        few, many = (scan.median for scan in scans)
        note = f"{many:.2f} s against {few:.2f} s"
        return Row(GROUP, "100,000 files", many / few, "x 10,000 files", 11, note)

    def archives(self) -> Iterator[Row]:
        """The standard library's modules, packed; and 4 GB of one line in a 10 MB file."""
        project = self._project("archives")
        (project / "plain").mkdir()
        for copy in range(8):
            for path in _STANDARD_LIBRARY.glob("*.py"):
                (project / f"plain/{copy}{path.name}").write_bytes(path.read_bytes() + b"#" * copy)
        plain = self._command(project, *SCAN, "--jobs=1", "plain")
        packed = {}
        for kind in ("zip", "gztar"):
            archive = shutil.make_archive(str(project / "packed"), kind, project / "plain")
            packed[Path(archive).name] = self._command(project, *SCAN, archive)
        interleave([plain, *packed.values()], self._options.scan_rounds)
        for name, scan in packed.items():
            yield Row(GROUP, name, scan.median / plain.median, "x its files on one core")
        (project / "bomb").mkdir()
        (project / "bomb/a.gz").write_bytes(gzip.compress(b"one line\n" * 1_000_000) * 450)
        peak = Command([*SCAN, "bomb"], project, self._env).peak_megabytes()
        yield Row(GROUP, "peak memory to give up on a 4 GB gzip", peak, "MB", 200)

    def huge_file(self) -> Iterator[Row]:
        project, megabytes = self._project("huge"), self._options.huge_megabytes
        with open(project / "huge.log", "wb") as file:
            while file.tell() < megabytes << 20:
                file.write(self._source)
        commands: dict[str, list[str | Path]] = {
            "scan": [*SCAN, "huge.log"],
            "redact": ["sh", "-c", f"exec secretgate redact < huge.log > {os.devnull}"],
        }
        for name, argv in commands.items():
            peak = Command(argv, project, self._env).peak_megabytes()
            yield Row(GROUP, f"peak memory to {name} {megabytes:,} MB", peak, "MB", 200)


def _files(folder: Path) -> list[Path]:
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return [path for path in paths if path.is_file() and not path.is_symlink()]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    configure(parser)
    for row in measure(parser.parse_args()):
        print(f"{row.name}: {row.value:.3g} {row.unit}{', MISSED' * row.missed}. {row.note}")
