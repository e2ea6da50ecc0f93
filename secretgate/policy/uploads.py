"""The files of secrets that a command would send off the machine."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatch
from os import walk

from secretgate.engine.file_kinds import is_dotenv
from secretgate.policy import messages
from secretgate.policy.confidence import UPLOAD
from secretgate.policy.project import Project
from secretgate.policy.verdict import Hit, Verdict
from secretgate.shell.effects import expand_globs
from secretgate.shell.script import Script
from secretgate.shell.step import Options, Step
from secretgate.system import files, git, paths

_CURL_DATA = "-d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form"
_CURL_FILES = "-T --upload-file"
_CURL_OTHERS = "-H -X -u -o -A -b -c -e -m -w -x -E -K"
_FILE_OPTIONS = {
    "wget": "--post-file --body-file",
    "gh": "--body-file --input -F",
    "aws": "--body",
    "az": "-f --file -s --source",
    "mail": "-a -A",
    "mailx": "-a -A",
}
_TEXT_OPTIONS = "--post-data --body --notes"
_RULE_FILES = "--filter --exclude-from -X"
_FROM_STDIN = ("nc", "ncat", "netcat", "socat", "ssh", "mail", "mailx", "sendmail", "http", "xh")
_PACKERS = ("cat", "base64", "gzip", "tar", "zip", "xxd", "od", "xz", "bzip2", "zstd", "openssl")
_SECRET_NAMES = ("credentials", "secret", "id_", ".pem", ".key", ".netrc", ".pgpass", ".npmrc")
_READ_BYTES = 1 << 20
_MAX_FOLDERS = 2000


def judge_uploads(script: Script, project: Project) -> Verdict | None:
    for step in script.steps:
        names, texts = _sent(step)
        if "-" in names or step.program in _FROM_STDIN:
            names, texts = [*names, step.stdin_file or ""], [*texts, step.stdin]
        sent = [(name, step) for name in names if name != "-"]
        made = [script.disk.outcomes.get(script.disk.resolve(n, step.cwd)) for n, _ in sent if n]
        texts += [outcome.after for outcome in made if outcome and outcome.after]
        hits = []
        for text in texts:
            origins = _origins(text, script, whole_files_only=text is not step.stdin)
            sent += [(name, origin) for origin in origins for name in _read_by(origin)]
            for inner in (text, *(origin.stdin for origin in origins)):
                sources = script.disk.sources.items()
                sent += [(path, step) for path, held in sources if held.strip() in inner]
            if any(origin.words in (["env"], ["printenv"], ["set"]) for origin in origins):
                dump = "\n".join(f"{name}={value}" for name, value in project.locations.env.items())
                hits += project.hits(UPLOAD, dump, project.secrets(UPLOAD, dump, deny_words=False))
        for path in {path for name, user in sent for path in _files(name, user, script)}:
            hits += _secrets_in(path, script, project)
        if hits:
            return messages.blocked_upload(hits)
    return None


def _sent(step: Step) -> tuple[list[str], list[str]]:
    """The files ("-" for stdin) and the texts that a program sends by its arguments."""
    program, args = step.program, step.args
    if program == "curl":
        options = Options(args, f"{_CURL_DATA} {_CURL_FILES} {_CURL_OTHERS}")
        data = options.values(_CURL_DATA)
        return options.values(_CURL_FILES) + [_file_in(value) for value in data], data
    if program in ("http", "https", "xh"):
        return [_file_in(arg) for arg in args], []
    valued = _FILE_OPTIONS.get(program, "")
    options = Options(args, f"{valued} -i -e -o -P -F --exclude --include {_TEXT_OPTIONS}")
    names = [name.rpartition("@")[2] for name in options.values(valued)]
    operands = options.operands
    if program in ("scp", "rsync", "aws", "gsutil", "gcloud", "rclone"):
        names += operands[:-1] if ":" in "".join(operands[-1:])[2:] else []
    elif program == "gh" and operands[:1] == ["secret"]:
        return [], []  # a secret store is where secrets belong
    elif program == "gh" and operands[:1] in (["gist"], ["release"]):
        names += operands[2:] or ["-"] if operands[1:2] in (["create"], ["upload"]) else []
    return names, options.values(_TEXT_OPTIONS)


def _file_in(value: str) -> str:
    """The file in `@file`, `name=@file;type=x` or `name=<file`."""
    field, sign, name = value.replace("=<", "=@").partition("@")
    is_file = sign and "=" not in field.removesuffix("=")
    return name.partition(";")[0].replace("/dev/stdin", "-") if is_file else ""


def _origins(text: str, script: Script, whole_files_only: bool) -> list[Step]:
    """The steps that feed `text`. One value picked out of a file is a secret in use, not a leak."""
    origins: list[Step] = []
    pending = script.origins(text)
    for step in pending:
        passes_all = step.program in (*_PACKERS, "env", "printenv", "set")
        if step.program != "secretgate" and (passes_all or not whole_files_only):
            origins.append(step)
            pending += script.origins(step.stdin)
    return origins


def _read_by(step: Step) -> list[str]:
    options = Options(step.args, "--exclude -X --exclude-from" + " -C" * (step.program == "tar"))
    operands = options.operands
    if step.program == "zip":
        operands = [name for name in operands if name not in _zip_patterns(step, "-x")]
    elif step.program == "tar":
        operands = _tar_members(step, set(operands))
    else:  # only archivers read a whole folder
        operands = [
            name for name in operands if not files.is_folder(paths.absolute(name, step.cwd))
        ]
    return [*operands, step.stdin_file or ""]


def _tar_members(step: Step, operands: set[str]) -> list[str]:
    """Each -C counts only for the names after it."""
    folder, members, args = step.cwd, [], iter(step.args)
    for arg in args:
        if arg == "-C":
            folder = paths.lexical(next(args, "."), folder)
        elif arg in operands:
            members.append(paths.lexical(arg, folder))
    return members


def _zip_patterns(step: Step, option: str) -> list[str]:
    """Zip's -x and -i take every word up to the next option."""
    patterns, is_theirs = [], False
    for arg in step.args if step.program == "zip" else ():
        is_theirs = arg == option if arg.startswith("-") else is_theirs
        patterns += [arg] if is_theirs and arg != option else []
    return patterns


def _files(name: str, step: Step, script: Script) -> Iterator[str]:
    """The file itself or, of a folder, the files whose names promise secrets."""
    for match in expand_globs([name], step.cwd) if len(name) < 4096 else ():
        path = script.disk.resolve(match, step.cwd)
        if not files.is_folder(path):
            yield path
            continue
        options = Options(step.args, f"--exclude {_RULE_FILES}")
        given, only = (
            options.values("--exclude") + _zip_patterns(step, "-x"),
            _zip_patterns(step, "-i"),
        )
        excluded = [".git", "node_modules", ".venv", *(paths.name(p.rstrip("/")) for p in given)]
        obeys_git = ".gitignore" in "".join(options.values(_RULE_FILES))
        for _, (folder, folders, names) in zip(range(_MAX_FOLDERS), walk(path), strict=False):
            kept = {n for n in folders + names if not any(fnmatch(n, p) for p in excluded)}
            folders[:] = [n for n in folders if n in kept]
            for n in kept.intersection(names):
                if only and not any(fnmatch(n, pattern) for pattern in only):
                    continue
                is_telling = is_dotenv(n) or any(hint in n.lower() for hint in _SECRET_NAMES)
                if is_telling and not (obeys_git and git.is_ignored(f"{folder}/{n}")):
                    yield f"{folder}/{n}"


def _secrets_in(path: str, script: Script, project: Project) -> list[Hit]:
    outcome = script.disk.outcomes.get(path)
    text = (outcome and outcome.after) or files.decode(files.read_tail(path, _READ_BYTES) or b"")
    found = project.secrets(UPLOAD, text, path, deny_words=False) if text else []
    return project.hits(
        UPLOAD, text, [f for f in found if not project.baseline_excuses(path, text, f)], path
    )
