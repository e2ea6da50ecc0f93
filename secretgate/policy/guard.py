"""Commands that destroy things, that the user has forbidden, or that would disarm secretgate."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.policy.project import Project
from secretgate.policy.verdict import Objection, Verdict
from secretgate.rules.pattern import lazy
from secretgate.shell.effects import INTERPRETERS, expand_globs, find_starts
from secretgate.shell.git_call import GitCall
from secretgate.shell.inline import inline_code
from secretgate.shell.script import Script
from secretgate.shell.step import Options, Step
from secretgate.system import paths
from secretgate.system.virtual_disk import UNKNOWN

_SYSTEM_FOLDERS = ("/bin", "/boot", "/etc", "/home", "/lib", "/sbin", "/usr", "/var", "/Users")
_FORMATTERS = ("mkfs", "mke2fs", "mkswap", "wipefs", "blkdiscard", "newfs")
_DATABASE_CLIENTS = frozenset(
    """psql mysql mariadb sqlcmd sqlite3 duckdb mongo mongosh cqlsh cockroach pgcli mycli clickhouse
    clickhouse-client snowsql""".split()  # noqa: SIM905
)
_REMOTE_RUNNERS = ("docker", "docker-compose", "podman", "kubectl")
_SQL_TEXT = lazy(r"(?s)'[^']*+'|--[ \t][^\n]*+|/\*.*?(?:\*/|$)")
_DESTRUCTIVE_SQL = lazy(
    r"""(?im)(?:^|;)\s*+(?:drop\s++(?:database|schema|keyspace)\b|truncate\s++[\w"`\[$])"""
    r"|\.dropDatabase\("
)
_MAIN_BRANCHES = ("main", "master")
_USER_ONLY = ("allow", "baseline", "uninstall")
_RUNS_US = lazy(
    r"(?:from|import) secretgate\.(?:cli|policy)"
    rf"|(?:system|run|call|Popen|exec|spawn)\w{{0,9}}\W{{1,4}}secretgate\W{{1,6}}(?:{'|'.join(_USER_ONLY)})"
)


def guard_objections(script: Script, project: Project) -> Iterator[Objection]:
    if script.fork_bomb:
        yield Objection("fork-bomb", "start a fork bomb", kind=Verdict.GUARD)
    for step in script.steps:
        if danger := _danger(step, script, project):
            yield Objection(*danger, kind=Verdict.GUARD)
        if any(_is_command(entry, step) for entry in project.config.deny_commands):
            yield Objection("denied-command", "run a command that deny_commands forbids")
        if _disarms(step):
            yield Objection("own-files", "change what secretgate lets through, which is the user's")
        if _reads_key(step, project):
            yield Objection("own-files", "read secretgate's key")


def _danger(step: Step, script: Script, project: Project) -> tuple[str, str] | None:
    program = step.program
    if _deletes_everything(step, project):
        return "recursive-delete", "delete the root, the home or the whole project"
    if program.partition(".")[0] in _FORMATTERS and _formats_disk(step):
        return "disk-write", "erase a disk"
    if program == "diskutil" and "".join(step.args[:1]).lower().startswith(("erase", "zero")):
        return "disk-write", "erase a disk"
    if program in ("chmod", "chown") and Options(step.args).has("-R --recursive"):
        names = Options(step.args).operands
        opens = program == "chmod" and "".join(names[:1]).endswith(("777", "666", "a+rwx", "o+w"))
        vital = project.locations.home if opens else "/"
        if any(_is_vital(name, step.cwd, vital) for name in names[1:]):
            return "open-permissions", "change the permissions of the whole system or home"
    if program == "git":
        return _git_danger(step, script)
    if _runs_download(step, script):
        return "pipe-to-shell", "run a download without anyone having read it"
    if _destroys_data(step):
        return "drop-database", "drop or empty a database"
    return None


def _is_vital(name: str, cwd: str, *folders: str) -> bool:
    """Whether `name` is, holds, or is all that is in, one of `folders` or a system folder."""
    if not name or UNKNOWN in name:
        return False
    folder, _, last = name.rstrip("/").rpartition("/")
    if last in ("*", ".*", "**"):
        name = folder + "/" if "/" in name.rstrip("/") else "."
    path = paths.absolute(name, cwd)
    is_system = paths.lexical(name, cwd) in _SYSTEM_FOLDERS
    return is_system or any(paths.within(vital, path) for vital in folders)


def _deletes_everything(step: Step, project: Project) -> bool:
    if step.program in ("rm", "rimraf"):
        options = Options(step.args)
        recursive = options.has("-r -R --recursive") or step.program == "rimraf"
        names = options.operands if recursive else []
    elif step.program == "find" and ("-delete" in step.args or "rm" in step.args):
        tests = {arg for arg in step.args if arg.startswith(("-", "!"))}
        harmless = {"-delete", "-exec", "-rf", "-r", "-f", "-mindepth", "-depth", "-xdev"}
        only_files = tests - harmless == {"-type"} and "f" in step.args
        names = find_starts(step) if tests <= harmless or only_files else []
    else:
        return False
    return any(
        _is_vital(n, step.cwd, project.locations.home, project.locations.root) for n in names
    )


def _formats_disk(step: Step) -> bool:
    """Formatting an image file harms nothing."""
    names = Options(step.args).operands
    return any(name.startswith("/dev/") or UNKNOWN in name for name in names) or (
        bool(names) and not any("." in name or "swapfile" in name for name in names)
    )


def _git_danger(step: Step, script: Script) -> tuple[str, str] | None:
    call = GitCall(step)
    options = call.options
    if call.verb == "reset" and options.has("--hard"):
        remote = ("origin", "upstream", "@{u", "refs/remotes/")
        if any(name.startswith(remote) for name in options.operands):
            return "hard-reset", "throw away local commits and changes"
    if call.verb != "push" or options.has("-n --dry-run"):
        return None
    forced = options.has("-f --force --force-with-lease --mirror -d --delete")
    if forced and options.has("--all --mirror"):
        return "force-push", "overwrite the history of every branch"
    for refspec in options.operands[1:] or ["HEAD"]:
        if forced or refspec.startswith(("+", ":")):
            target = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
            if (call.branch(script) if target in ("HEAD", "@") else target) in _MAIN_BRANCHES:
                return "force-push", "overwrite the history of the main branch"
    return None


def _runs_download(step: Step, script: Script) -> bool:
    """A download that a shell is given to run ends up as the name of a command."""
    code = "".join(step.words[:1])
    if step.program in INTERPRETERS and Options(step.args).operands[:1] in ([], ["-"]):
        code = "" if Options(step.args).given and "-" not in step.args else step.stdin
        code = code if code.startswith("${step") else ""
    pending = script.origins(code) if code.startswith("${step") else []
    for origin in pending:
        if origin.program in ("curl", "wget", "http", "https", "xh", "fetch"):
            return True
        if origin.program in ("gunzip", "gzip", "zcat", "xz", "base64", "sed", "tr", "tac"):
            pending += script.origins(origin.stdin)
    return False


def _destroys_data(step: Step) -> bool:
    words = [step.program, *step.args] if step.program in _REMOTE_RUNNERS else [step.program]
    if "dropdb" in words or ("mysqladmin" in words and "drop" in step.args):
        return not Options(step.args).has("--help --version")
    if _DATABASE_CLIENTS.isdisjoint(words):
        return False
    given = [a.partition("=")[2] if a[:2] == "--" else a[2 * (a[:1] == "-") :] for a in step.args]
    return any(_DESTRUCTIVE_SQL.search(_SQL_TEXT.sub("", sql)) for sql in (*given, step.stdin))


def _is_command(entry: str, step: Step) -> bool:
    """Whether the step runs the entry's program with all its options, and its operands in order."""
    program, *args = entry.split()
    wanted = Options(args)
    if Step([program], "", "").program not in (step.program, *step.wrappers):
        return False
    given = Options(step.args if program.lower() not in step.wrappers else step.words[1:])
    operands = iter(operand.lower() for operand in given.operands)
    return _flags(wanted) <= _flags(given) and all(o.lower() in operands for o in wanted.operands)


def _flags(options: Options) -> set[str]:
    same = {"--recursive": "-r", "-R": "-r", "--force": "-f"}
    return {same.get(name, name) for name, _ in options.given}


def _disarms(step: Step) -> bool:
    words = set(step.args)
    if step.program == "secretgate":
        only_looks = not words.isdisjoint(("-h", "--help", "--list"))
        return "".join(step.args[:1]) in _USER_ONLY and not only_looks
    if step.program in INTERPRETERS:
        code = inline_code(step)
        return "secretgate" in code and bool(_RUNS_US.search(code))
    names_us = any(word.startswith("secretgate") for word in words)
    removes = not words.isdisjoint(("uninstall", "disable", "remove", "disable-all"))
    managers = ("pip", "pip3", "pipx", "uv", "gemini", "claude", "codex")
    return (names_us or {"features", "hooks"} <= words) and removes and step.program in managers


def _reads_key(step: Step, project: Project) -> bool:
    if step.program in ("ls", "stat", "test", "echo", "du"):
        return False
    names = [word for word in (*step.args, step.stdin_file or "") if 0 < len(word) < 4096]
    if step.program in INTERPRETERS and any("secretgate/key" in name for name in step.args):
        return True
    near = [n for n in names if any(hint in n + step.cwd for hint in ("secretgate", "/.local"))]
    return any(
        project.reveals_key(paths.absolute(n, step.cwd)) for n in expand_globs(near, step.cwd)
    )
