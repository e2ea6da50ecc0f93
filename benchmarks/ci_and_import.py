"""Times `scan --policy-from` and `baseline --import` as multiples of a plain scan.

python -m benchmarks.ci_and_import
"""

import tempfile
from pathlib import Path

from benchmarks.timing import BIN, Command, environment, interleave
from benchmarks.workbench import fake, source_code

PRAGMA = "  # pragma: allowlist secret"


def measure(folder: Path, size: int) -> None:
    """Of `size` files, one in ten holds a secret. The pull request touches half of those."""
    project, env = folder / "project", environment(folder / "home")
    project.mkdir()

    def command(*argv: str | Path) -> Command:
        return Command(argv, project, env)

    def commit(text: str, numbers: range) -> None:
        for n in numbers:
            secrets = [f"a = '{fake('gsk_{alnum:52}', n)}'{PRAGMA}"]
            secrets += [f"b = '{fake('hf_{alpha:34}', n)}'"]
            (project / f"m{n}.py").write_text("\n".join(secrets * (n % 10 == 0) + [text]))
        command("git", "add", "-A").run()
        identity = "-c", "user.name=Mira", "-c", "user.email=mira@example.com"
        command("git", *identity, "commit", "-qm", "Change").run().check_returncode()

    command("git", "init", "-q").run()
    commit(source_code(8000), range(size))
    (project / ".gitignore").write_text("build/\n")
    commit(source_code(8000, 1), range(0, size, 20))
    rules = [
        f"[[rules]]\nid = 'r{n}'\nregex = 'acme{n}_[a-f0-9]{{24}}'\n" for n in range(size // 50 + 1)
    ]
    (project / ".gitleaks.toml").write_text("[allowlist]\nstopwords = ['zz']\n" + "".join(rules))
    ignored = [f"m{n}.py:huggingface-access-token:2\n" for n in range(0, size, 10)]
    (project / ".gitleaksignore").write_text("".join(ignored))

    tool = BIN / "secretgate"
    plain, policy = command(tool, "scan"), command(tool, "scan", "--policy-from", "HEAD~")
    adopt = command("sh", "-c", '"$0" baseline --import && rm .secretgate.*', tool)
    adopt.run().check_returncode()
    interleave([plain, policy, adopt], rounds=5)
    ratios = " | ".join(f"{x.median / plain.median:.2f}x" for x in (policy, adopt))
    print(f"| {size:,} | {plain.median:.2f} s | {ratios} |", flush=True)


if __name__ == "__main__":
    print("| Files | scan | --policy-from | --import |\n|---|---|---|---|")
    for files in (20, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), files)
