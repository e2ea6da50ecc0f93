"""Output that is a secret because of where it came from: `gh auth token`, /run/secrets/*."""

from __future__ import annotations

from secretgate.engine.finding import SECRET_OUTPUT, Finding
from secretgate.policy.call import Call
from secretgate.policy.confidence import MASK
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.project import Project
from secretgate.rules.pattern import lazy
from secretgate.rules.rule import HIGH
from secretgate.system import paths

_ARGS = r"[^|;&\n]{0,300}?"
_SECRET_NAME = r"\w{0,40}(?:token|secret|password|passwd|api_?key|(?:secret|access|private)_?key)"
_SECRET_FILE = (
    r"(?:/run/secrets/[^\s|;&]{1,200}(?<!namespace|\.crt)"
    r"|(?:^|[\s/])\.?secrets/[\w-]{1,80}(?:\.txt)?"
    r"|(?:\.vault[-_](?:token|pass(?:word)?)|/master\.key|huggingface/token))"
    r"""(?=["']?(?:$|[\s|;&]))"""
)
_PRINTERS = (
    r"(?:gh|glab|fly|flyctl|oc|doppler|turso|databricks) auth token",
    r"heroku auth:token",
    r"oc whoami (?:-t|--show-token)",
    rf"aws{_ARGS} configure get [\w.]{{0,60}}(?:secret_access_key|session_token)",
    rf"aws{_ARGS} (?:get-login-password|generate-db-auth-token)",
    rf"aws{_ARGS} (?:get-secret-value|--with-decryption|get-authorization-token){_ARGS}--query",
    rf"gcloud{_ARGS} (?:print-(?:access|identity|refresh)-token|secrets versions access)",
    rf"az {_ARGS}(?:get-access-token|keyvault secret show){_ARGS}--query.{{1,2}}(?:access|value)",
    rf"kubectl{_ARGS} (?:create token|get secrets? {_ARGS}\.data[.\[])",
    r"op read",
    rf"vault (?:print token|{_ARGS}-field)",
    r"(?:go)?pass (?:show|[\w.-]{1,60}/)",
    r"(?:bw get (?:password|totp)|secret-tool lookup|keyring get|doppler secrets get)",
    rf"security find-(?:generic|internet)-password{_ARGS} -w",
    rf"(?:npm|pnpm|yarn|git) config (?:--\w+ )*(?:get )?[^\s|;&]{{0,100}}{_SECRET_NAME}",
    rf"(?:terraform output (?:-raw )?|heroku config:get ){_SECRET_NAME}",
    r"""[jy]q (?:-r )?['"]?[\w.]{1,60}(?:secret|password|api_?key|access_?token)\b""",
    rf"""(?:printenv |echo (?:-n )?"?\$\{{?){_SECRET_NAME}\}}?"?(?=\s*(?:$|[|;&]))""",
    rf"(?:cat|head|tail)(?= ){_ARGS}{_SECRET_FILE}",
    rf"for \w+ in {_SECRET_FILE}; do cat",
)
_WRAPPER = rf"(?:sudo |(?:docker|podman|kubectl){_ARGS} exec {_ARGS} )?"
_FILTERS = rf"(?:\s*\|\s*(?:base64|tr|head|tail|cat|jq|cut)\b{_ARGS})*"
# The command's output must reach the screen: not `$(...)`, a redirect or another program.
_PRINTS_SECRET = lazy(
    rf"(?i)(?:^|[;\n]|&&|\|\|)\s*+{_WRAPPER}(?:{'|'.join(_PRINTERS)})"
    rf"(?:2>&?|[^|;&\n>)]){{0,300}}+{_FILTERS}\s*+(?:$|[;\n]|&&|\|\|)"
)
_IS_SECRET_FILE = lazy(_SECRET_FILE)
_LONE_WORD = lazy(r"""(?m)^[ \t]*+["']?(?P<value>[^\s"']{4,}+)["']?[ \t\r]*+$""")
_ONLY_LINE = lazy(r"(?P<value>[^\s=][^\r\n=]*+)\s*+(?:Process Group PGID: \d+)?$")


def bare_secrets(
    call: Call, document: FlattenedJson, found: list[Finding], project: Project
) -> list[Finding]:
    """The lines of the output that are a secret and that no rule has `found`."""
    source = call.command or (paths.slashed(call.reads[0]) if call.reads else "")
    if SECRET_OUTPUT in project.config.user_disabled_rules:
        return []
    if not (_PRINTS_SECRET if call.command else _IS_SECRET_FILE).search(source):
        return []
    text = document.text
    matches = list(_LONE_WORD.finditer(text))
    if _IS_SECRET_FILE.search(source):  # a file may hold a phrase; an error names the file
        name = paths.name(source.split()[-1])
        unnamed = [span for span in document.spans if not text.endswith('"', 0, span[0])]
        lines = (_ONLY_LINE.match(text, *span) for span in unnamed)
        matches += [match for match in lines if match and name not in match[0]]
    among_others = any(sign in source for sign in (";", "&&", "\n"))
    taken = {text.rfind("\n", 0, start) for finding in found for start, _ in finding.parts}
    lone = [
        Finding((match.span("value"),), SECRET_OUTPUT, HIGH)
        for match in matches
        if text.rfind("\n", 0, match.start("value")) not in taken
        and _could_be_secret(match["value"], among_others)
    ]
    return project.unallowed(MASK, text, lone)


def _could_be_secret(value: str, among_others: bool) -> bool:
    if value.startswith(("[REDACTED", "<")) or value in ("null", "None", "undefined", "(empty)"):
        return False
    return not among_others or (len(value) >= 8 and any(char.isdigit() for char in value))
