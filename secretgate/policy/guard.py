"""Commands that destroy things, or that would disarm secretgate."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.policy.project import Project
from secretgate.policy.verdict import Objection, Verdict
from secretgate.policy.whole_files import text_of_file
from secretgate.rules.pattern import lazy
from secretgate.shell.effects import find_starts
from secretgate.shell.git_call import GitCall
from secretgate.shell.inline import inline_code
from secretgate.shell.inputs import files_read
from secretgate.shell.options import Options
from secretgate.shell.script import Script
from secretgate.shell.step import Step
from secretgate.system import paths
from secretgate.system.virtual_disk import UNKNOWN

_SYSTEM_FOLDERS = ("/bin", "/boot", "/etc", "/home", "/lib", "/sbin", "/usr", "/var", "/Users")
_SQL_TEXT = lazy(r"(?s)'[^']*+'|--[ \t][^\n]*+|/\*.*?(?:\*/|$)")
_DESTRUCTIVE_SQL = lazy(
    r"""(?im)(?:^|;)\s*+(?:drop\s++(?:database|schema|keyspace)\b|truncate\s++[\w"`\[$])"""
    r"|\.dropDatabase\("
)
_MAIN_BRANCHES = ("main", "master")
_USER_ONLY = ("allow", "baseline", "uninstall", "pause", "resume")
_RUNS_US = lazy(
    r"(?:from|import) secretgate\.(?:cli|policy)"
    rf"|(?:system|run|call|Popen|exec|spawn)\w{{0,9}}\W{{1,4}}secretgate\W{{1,6}}(?:{'|'.join(_USER_ONLY)}"
    r"|exposure\b[^)]{0,200}--s)"
)


def guard_objections(script: Script, project: Project) -> Iterator[Objection]:
    if script.fork_bomb:
        yield Objection("fork-bomb", "start a fork bomb", kind=Verdict.GUARD)
    for step in script.steps:
        if danger := _danger(step, script, project):
            yield Objection(*danger, kind=Verdict.GUARD)
        if _disarms(step):
            yield Objection("own-files", "change what secretgate lets through, which is the user's")


def _danger(step: Step, script: Script, project: Project) -> tuple[str, str] | None:
    danger = step.danger
    if danger == "recursive-delete" and _deletes_everything(step, project):
        return "recursive-delete", "delete the root, the home or the whole project"
    if danger == "format" and _formats_disk(step):
        return "disk-write", "erase a disk"
    if danger == "erase" and "".join(step.args[:1]).lower().startswith(("erase", "zero")):
        return "disk-write", "erase a disk"
    if danger == "open-permissions" and _opens_everything(step, project):
        return "open-permissions", "change the permissions of the whole system or home"
    if danger == "git":
        return _git_danger(step, script)
    if _runs_download(step, script):
        return "pipe-to-shell", "run a download without anyone having read it"
    if any(_destroys_data(inner, script) for inner in (step, *step.in_container())):
        return "drop-database", "drop or empty a database"
    return None


def _opens_everything(step: Step, project: Project) -> bool:
    mode, *names = step.options.operands or [""]
    opens = step.program == "chmod" and mode.endswith(("777", "666", "a+rwx", "o+w"))
    vital = project.locations.home if opens else "/"
    return step.options.has("-R --recursive") and any(_is_vital(n, step.cwd, vital) for n in names)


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
    if step.program != "find":
        recursive = step.options.has("-r -R --recursive") or step.program == "rimraf"
        names = step.options.operands if recursive else []
    else:
        tests = {arg for arg in step.args if arg.startswith(("-", "!"))}
        harmless = {"-delete", "-exec", "-rf", "-r", "-f", "-mindepth", "-depth", "-xdev"}
        only_files = tests - harmless == {"-type"} and "f" in step.args
        names = find_starts(step) if tests <= harmless or only_files else []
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
            if (_branch_at(call, script) if target in ("HEAD", "@") else target) in _MAIN_BRANCHES:
                return "force-push", "overwrite the history of the main branch"
    return None


def _branch_at(push: GitCall, script: Script) -> str:
    """The branch that is checked out when the push runs."""
    for step in reversed(script.steps[: push.step.number]):
        call = GitCall(step) if step.program == "git" else None
        if call and call.verb in ("checkout", "switch") and "--" not in call.args:
            return "".join([*call.options.values("-c -C -b -B"), *call.options.operands][:1])
    return push.current_branch() if push.is_located else ""


def _runs_download(step: Step, script: Script) -> bool:
    """A download that a shell is given to run ends up as the name of a command."""
    code = "".join(step.words[:1])
    if _is_interpreter(step) and Options(step.args).operands[:1] in ([], ["-"]):
        code = "" if Options(step.args).given and "-" not in step.args else step.stdin
        code = code if code.startswith("${step") else ""
    pending = script.origins(code) if code.startswith("${step") else []
    for origin in pending:
        if origin.traits.downloads:
            return set(origin.options.values(origin.traits.output)) <= {"-", "/dev/stdout"}
        if origin.traits.shows and not origin.traits.runs:
            pending += script.origins(origin.stdin)
    return False


def _destroys_data(step: Step, script: Script) -> bool:
    if step.danger != "sql":
        return step.danger == "drop" and not step.options.has("--help --version")
    given = [a.partition("=")[2] if a[:2] == "--" else a[2 * (a[:1] == "-") :] for a in step.args]
    piped = [origin for origin in script.origins(step.stdin) if origin.program == "cat"]
    real = script.disk.real_origins([step.stdin_file or ""], step.cwd).union(
        *(script.disk.real_origins(files_read(origin), origin.cwd) for origin in piped)
    )
    return any(map(_is_destructive, (*given, step.stdin))) or any(
        _is_destructive(text_of_file(path)) for path in real
    )


def _is_destructive(sql: str) -> bool:
    may_be = any(word in sql.lower() for word in ("drop", "truncate"))
    return may_be and bool(_DESTRUCTIVE_SQL.search(_SQL_TEXT.sub("", sql)))


def _is_interpreter(step: Step) -> bool:
    """Awk and jq take their input for data."""
    return step.traits.runs == "code" and step.program not in ("awk", "gawk", "jq")


def _disarms(step: Step) -> bool:
    if step.danger == "own-command":
        verb = "".join(step.options.operands[:1])
        # Options may be abbreviated.
        is_users = verb in _USER_ONLY or (verb == "exposure" and step.meets("--s*"))
        return is_users and not step.options.has("-h --help --list")
    if _is_interpreter(step):
        code = inline_code(step)
        return "secretgate" in code and bool(_RUNS_US.search(code))
    return step.danger == "uninstall" and step.meets("secretgate*")
