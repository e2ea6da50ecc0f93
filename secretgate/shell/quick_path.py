"""The cheap test: could this command hide a secret, change a file or do harm?"""

from __future__ import annotations

from secretgate.rules.config import Config

# Programs that matter whatever their arguments, and words that name our own files.
_WATCHED = frozenset(
    """
    rm rmdir unlink shred trash mv cp ln tee dd truncate touch chmod chown chattr rsync scp patch
    wipefs mke2fs mkswap blkdiscard diskutil sponge ed ex rimraf
    sh bash zsh dash ksh fish eval xargs printf base64 base32 xxd rev tr openssl
    curl wget http https xh nc ncat netcat socat ssh ssh-keygen sftp gsutil rclone mail mailx
    sendmail
    psql mysql mariadb sqlcmd sqlite3 duckdb mongo mongosh cqlsh cockroach dropdb mysqladmin
    pgcli mycli clickhouse clickhouse-client snowsql secretgate .local perl
    """.split()  # noqa: SIM905
)
# Programs that matter only beside one of these words.
_WATCHED_WITH = {
    "git": ("commit", "push", "reset", "checkout", "restore", "clean", "apply"),
    "find": ("-delete",),
    "gh": ("gist", "upload", "create", "comment", "api"),
    "aws": ("sync", "put-object"),
    "az": ("upload",),
    "gemini": ("extensions", "hooks"),
    "install": ("-m", "-D", "-t"),
    "jq": ("+",),
    "tar": ("-C",),
    "unzip": ("-d",),
    "claude": ("plugin",),
    "codex": ("features", "plugin"),
}
_INTERPRETERS = ("python", "node", "ruby", "php", "deno", "bun")
_HARMLESS = ("2>&1", ">&2", ">/dev/null", "> /dev/null", "$?", "$PWD", "$(pwd)", "$PATH")
_SEPARATORS = str.maketrans(dict.fromkeys("'\"/;&|()=", " "))


def needs_parser(command: str, config: Config) -> bool:
    for harmless in _HARMLESS:
        command = command.replace(harmless, " ")
    if any(sign in command for sign in "$`<>\\{") or "+=" in command or _joins_quotes(command):
        return True
    words = set(command.translate(_SEPARATORS).split())
    if not _WATCHED.isdisjoint(words) or "mkfs" in command or "secretgate" in command:
        return True
    if any(not words.isdisjoint(_WATCHED_WITH[word]) for word in words & _WATCHED_WITH.keys()):
        return True
    if not words.isdisjoint(("sed", "gsed", "awk", "yq", "sort")) and any(map(_in_place, words)):
        return True
    if any(word.startswith(_INTERPRETERS) for word in words) and any(map(_gives_code, words)):
        return True
    if _starts_with_install(command):
        return True
    if "echo" in words and ("-n" in words or "|" in command):
        return True
    programs = (entry.split()[0].rpartition("/")[2].lower() for entry in config.deny_commands)
    return any(program in command.lower() for program in programs)


def _starts_with_install(command: str) -> bool:
    """The program, as against `npm install`."""
    before = [part.rstrip(" \t") for part in command.split("install ")[:-1]]
    return any(not part or part.endswith(("sudo", *"\n;&|(/")) for part in before)


def _gives_code(word: str) -> bool:
    is_short_option = word.startswith("-") and len(word) < 5
    return word in ("--eval", "--print") or (is_short_option and word[-1] in "cepr")


def _in_place(word: str) -> bool:
    return word.startswith(("--in", "-o")) or (word.startswith("-") and "i" in word[1:4])


def _joins_quotes(command: str) -> bool:
    """Whether a quoted string runs on into more of the same word, as in `ab"cd"` or `'a''b'`."""
    position = 0
    for _ in range(100):
        starts = [i for quote in "'\"" if (i := command.find(quote, position)) >= 0]
        if not starts:
            return False
        start = min(starts)
        position = command.find(command[start], start + 1) + 1
        before, after = command[start - 1 : start], command[position : position + 1]
        option_value = before == "=" and command[:start].rpartition(" ")[2].startswith("--")
        if not position or after not in " \t\n;&|)" or not (before in " \t\n(" or option_value):
            return True
    return True
