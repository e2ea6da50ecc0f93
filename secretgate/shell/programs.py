"""The one table of programs: how each takes its options, and what it can do.

The quick path and the parser both read it through `Step`, so a new program is one entry here.
The table holds only strings, because every shell call loads it. A role's value names the function
that works it out: in `effects` (writes), `transfers` (sends), `printers` (prints) and the policy's
guard (danger).

A condition, such as "auth token|-t", lists alternatives. One holds if each of its words is among
the arguments. `-t` also counts in `-xt`, `--to` in `--to=x`, `*` stands for any text, and
`<secret>` for a name like DB_PASSWORD.
"""

from __future__ import annotations

ALWAYS = "|"  # the condition with an empty alternative


class Program:
    valued = ""  # its options that take a value
    wraps = ""  # the condition under which it only starts the program that follows
    runs = ""  # "shell" text, "code" of another language, or a program in a "container"
    prints = ""  # how its output follows from its arguments and input
    shows = ""  # it prints its input as a "pager" does, through a "filter", or "packed"
    picks = ""  # how it chooses among its lines; see `line_filters`
    reveals = ""  # the condition under which its output is a secret and nothing else
    encoded_secrets = ""  # that under which it prints names with secrets in base64
    downloads = False
    only_reads = False  # it changes no file
    opaque = ""  # the condition under which it changes more files than `writes` can tell

    # These roles count only `when` that condition holds, and not for a subcommand in `unless`.
    when = ALWAYS
    unless = ""
    builds = False  # it can put together text that does not stand in the command
    writes = ""
    sends = ""
    danger = ""
    output = ""  # its options that name a file to write
    attaches = ""  # its options that name a file to send

    def __init__(self, valued: str = "", **roles: str | bool) -> None:
        self.__dict__ = roles
        self.valued = valued


CURL_DATA = (
    "-d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form "
    "--form-string --url-query"
)
TEXT_TO_SEND = "--post-data --body-data --body --notes"
_FILTER_RULES = "--exclude --include --filter --exclude-from"
_UV = "--from --with --python -p --spec -n --env-file --project --directory --extra --group"
_DATABASES = (
    "psql mysql mariadb sqlcmd sqlite3 duckdb mongo mongosh cqlsh cockroach pgcli mycli clickhouse "
    "clickhouse-client snowsql"
)
_CODE = "-c -e -E -p -r --eval --print"
_GIVES_CODE = _CODE.replace(" ", "|")

_ENTRIES = {
    # Programs that only start another.
    "sudo doas": Program("-u -g -h -p -C -D -R -T --user --group", wraps=ALWAYS),
    "env": Program("-u -C --unset --chdir", wraps=ALWAYS, shows="packed"),
    "nice ionice": Program("-c -n", wraps=ALWAYS),
    "timeout": Program("-s -k --signal --kill-after", wraps=ALWAYS),
    "xargs": Program("-I -n -P -L -d -s -a -E", wraps=ALWAYS),
    "npx bunx": Program("-p --package", wraps=ALWAYS),
    "exec": Program("-a", wraps=ALWAYS),
    "command builtin nohup time setsid stdbuf busybox caffeinate shx": Program(wraps=ALWAYS),
    "uvx": Program(_UV, wraps=ALWAYS),
    "uv pipx": Program(_UV, wraps="run", danger="uninstall", when="uninstall|remove"),
    "poetry pipenv pdm hatch conda": Program(_UV, wraps="run"),
    # Shells and interpreters.
    "sh bash zsh dash ksh ash fish su source .": Program("-o -O", runs="shell", builds=True),
    "eval trap": Program(builds=True),
    "python node nodejs php deno bun": Program(_CODE, runs="code", builds=True, when=_GIVES_CODE),
    "perl ruby": Program(
        "-e -M", runs="code", builds=True, writes="in-place", when="-e|-E|-i", opaque=ALWAYS
    ),
    "awk gawk": Program(
        "-F -v",
        runs="code",
        builds=True,
        writes="in-place",
        when='*"*|-i',
        picks="awk",
        opaque="*>*|*system*|-f",
    ),
    "jq": Program(runs="code", builds=True, when="*+*", shows="filter", reveals=".*<secret>"),
    "docker docker-compose podman": Program(
        runs="container", writes="fetch", when="cp", opaque=ALWAYS
    ),
    "kubectl oc": Program(
        "-n --namespace -c --container",
        runs="container",
        sends="copy",
        writes="fetch",
        opaque=ALWAYS,
        when="cp",
        reveals="create token|get secret* *.data*|auth token|whoami -t|whoami --show-token",
        encoded_secrets="get secret* -o*|get secret* --output*|get secret* --template*",
    ),
    # Programs that print, or change what passes through them.
    "echo": Program(prints="echo", builds=True, when="-n|-e", reveals="${<secret>"),
    "printf": Program(prints="printf", builds=True),
    "dirname": Program(prints="dirname"),
    "pwd": Program(prints="pwd"),
    " : true false mkdir sleep cd pushd popd": Program(prints="nothing"),
    "cat": Program(prints="cat", shows="pager", picks="all"),
    "head tail": Program("-n -c --lines --bytes", shows="pager", picks="ends"),
    "nl less more type get-content": Program(shows="pager", picks="all"),
    "bat": Program("-r --line-range -l --language --style", shows="pager"),
    "sed gsed": Program(
        "-e --expression -f --file",
        prints="sed",
        shows="pager",
        picks="sed",
        writes="sed",
        when="-i|--in*",
    ),
    "cut": Program("-d -f -c -b --delimiter --fields", shows="filter", picks="cut"),
    "tr": Program(prints="tr", shows="filter", builds=True),
    "rev": Program(prints="rev", builds=True),
    "paste": Program("-d", prints="paste", builds=True),
    "tac uniq": Program(shows="filter", picks="all"),
    "grep egrep fgrep rg": Program(
        "-e -f -m -A -B -C -g --regexp --include --exclude", only_reads=True, picks="grep"
    ),
    "ls wc date test which whoami hostname uname id basename realpath stat du df diff "
    "cmp file tree seq read exit return shift wait clear": Program(only_reads=True),
    "base64": Program("-w", prints="base64", shows="packed", builds=True),
    "base32": Program("-w", prints="base32", shows="packed", builds=True),
    "xxd": Program("-c", prints="xxd", shows="packed", builds=True, when="-r"),
    "od hexdump zcat": Program(shows="packed"),
    "gzip gunzip xz bzip2 zstd": Program(shows="packed", opaque=ALWAYS),
    "printenv set": Program(shows="packed", reveals="<secret>"),
    "openssl": Program(
        "-out -keyout",
        prints="openssl",
        shows="packed",
        builds=True,
        writes="output",
        output="-out -keyout",
    ),
    # Programs that change files.
    "rm rimraf": Program(writes="remove", danger="recursive-delete"),
    "unlink trash": Program(writes="remove"),
    "rmdir": Program(writes="remove-empty"),
    "shred": Program("-n -s", writes="shred"),
    "cp mv ln": Program("-t --target-directory -S --suffix", writes="copy"),
    "install": Program("-t --target-directory -m -g -o", writes="copy"),
    "tee sponge": Program(prints="tee", writes="tee"),
    "dd": Program(writes="dd"),
    "chmod chown": Program(writes="attributes", danger="open-permissions"),
    "chattr": Program(writes="attributes"),
    "touch": Program("-d -r -t", writes="touch"),
    "truncate": Program("-s -r", writes="operands"),
    "ed ex": Program("-c", writes="operands", opaque=ALWAYS),
    "patch": Program("-r -i --input -p -d -o", writes="patch", opaque=ALWAYS),
    "yq": Program(writes="in-place", when="-i|--inplace", reveals=".*<secret>"),
    "sort": Program(
        "-o --output -k -t", writes="output", output="-o --output", when="-o|--output", picks="all"
    ),
    "gpg age sops iconv": Program(
        "-o --output", writes="output", output="-o --output", when="-o|--output*", opaque=ALWAYS
    ),
    "ssh-keygen": Program("-f -t -C -N", writes="key", output="-f", opaque=ALWAYS),
    "mkcert": Program("-key-file -cert-file", writes="output", output="-key-file", opaque=ALWAYS),
    "vercel vc": Program(
        "--environment --git-branch --scope -S", writes="pull", when="env pull", opaque=ALWAYS
    ),
    "find": Program(
        "-name -iname",
        writes="find",
        danger="recursive-delete",
        when="-delete|rm",
        opaque="-exec*|-ok*|-fp*",
    ),
    "tar": Program(
        "-C --directory -f --file --exclude -X --exclude-from",
        shows="packed",
        writes="archive",
        opaque=ALWAYS,
    ),
    "zip": Program(shows="packed", writes="archive"),
    "unzip": Program("-d", writes="archive", when="-d", opaque=ALWAYS),
    "git": Program(
        "-C -c --git-dir --work-tree --namespace --config-env",
        prints="git",
        writes="git",
        sends="git",
        danger="git",
        reveals="config *<secret>",
        opaque="apply|am|format-patch|archive|submodule|--output",
        unless="status diff log show blame grep ls-files ls-tree ls-remote rev-parse rev-list "
        "describe shortlog reflog cat-file show-ref for-each-ref merge-base check-ignore help "
        "version add branch tag remote config fetch init clone worktree",
    ),
    # Programs that reach other machines.
    "curl": Program(
        f"{CURL_DATA} -T --upload-file -o --output --output-dir -H -X -u -A -b -c -e -m -w -x -E "
        "-K",
        downloads=True,
        sends="curl",
        attaches="-T --upload-file",
        writes="download",
        output="-o --output",
        opaque="-O|--remote-name*|-c|-D",
    ),
    "wget": Program(
        f"-O --output-document -P --directory-prefix --post-file --body-file {TEXT_TO_SEND}",
        downloads=True,
        sends="options",
        attaches="--post-file --body-file",
        writes="download",
        output="-O --output-document",
        opaque=ALWAYS,
    ),
    "http https xh": Program(downloads=True, sends="httpie"),
    "fetch": Program(downloads=True, builds=True),
    "nc ncat netcat socat sendmail": Program(sends="input"),
    "ssh": Program("-i -p -o -l -J -F", sends="input"),
    "mail mailx mutt": Program("-a -A -s", sends="input", attaches="-a -A"),
    "sftp ftp lftp": Program("-i -o -P -F -J -b -e -c", sends="put"),
    "scp": Program("-i -o -P -F -J -l", writes="copy", sends="copy", opaque=ALWAYS),
    "rsync": Program(f"-e -f {_FILTER_RULES}", writes="copy", sends="copy", opaque=ALWAYS),
    "gsutil rclone s3cmd azcopy": Program(
        f"-x {_FILTER_RULES}", sends="copy", writes="fetch", opaque=ALWAYS
    ),
    "gcloud": Program(
        sends="copy",
        writes="fetch",
        opaque=ALWAYS,
        when="cp|mv|rsync|scp",
        reveals="print-access-token|print-identity-token|print-refresh-token|secrets access",
    ),
    "aws": Program(
        f"--body --profile --region --acl --endpoint-url {_FILTER_RULES}",
        sends="copy",
        writes="fetch",
        opaque=ALWAYS,
        attaches="--body",
        when="cp|mv|sync|--body",
        reveals="configure get *<secret>|get-login-password|generate-db-auth-token"
        "|get-secret-value --query|--with-decryption --query|get-authorization-token --query",
    ),
    "az": Program(
        "-f --file -s --source",
        sends="options",
        attaches="-f --file -s --source",
        when="upload*",
        reveals="get-access-token --query *access*|keyvault secret show --query *value*",
    ),
    "gh": Program(
        f"--body-file --notes-file --input -F --field -f --source -R --repo -t -b {TEXT_TO_SEND}",
        sends="gh",
        attaches="--body-file --notes-file --input -F --field",
        when="create|upload|-F|-f|-b|--body|--notes|--field|--input|--body-file|--notes-file",
        reveals="auth token",
    ),
    # Programs that can destroy something.
    "mkfs mke2fs mkswap wipefs blkdiscard newfs": Program(danger="format"),
    "diskutil": Program(danger="erase"),
    _DATABASES: Program(danger="sql"),
    "dropdb": Program(danger="drop"),
    "mysqladmin": Program(danger="drop", when="drop"),
    "pip pip3": Program(danger="uninstall", when="uninstall"),
    "secretgate": Program(danger="own-command"),
    # Programs that print a secret when asked to.
    "glab fly flyctl turso databricks": Program(reveals="auth token"),
    "doppler": Program(reveals="auth token|secrets get"),
    "heroku": Program(reveals="auth:token|config:get <secret>"),
    "op": Program(
        "-i --in-file -o --out-file",
        reveals="read",
        writes="output",
        output="-o --out-file",
        when="-o|--out-file*",
        opaque=ALWAYS,
    ),
    "vault": Program(reveals="print token|-field*|--field"),
    "pass gopass": Program(reveals="show|*/*"),
    "bw": Program(reveals="get password|get totp"),
    "secret-tool": Program(reveals="lookup"),
    "keyring": Program(reveals="get"),
    "security": Program(reveals="find-*-password -w"),
    "npm pnpm yarn": Program(reveals="config *<secret>"),
    "terraform tofu": Program(reveals="output <secret>"),
}
PROGRAMS = {name: entry for names, entry in _ENTRIES.items() for name in names.split(" ")}
# Git ignores an alias that has the name of a command. For these we need not look for one.
GIT_COMMANDS = (
    "add am apply branch checkout cherry-pick clean commit merge mv pull push rebase reset restore "
    "revert rm stash submodule subtree switch"
)
UNKNOWN_PROGRAM = Program()
