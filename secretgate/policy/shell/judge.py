"""Puts a parsed command to every check."""

from secretgate.engine.finding import Finding
from secretgate.policy.action import Hit, Objection
from secretgate.policy.block import Case
from secretgate.policy.shell.guard import guard_objections
from secretgate.policy.shell.script import Script
from secretgate.policy.shell.words import unknown

_UPLOADERS = frozenset(
    """curl wget http https xh nc ncat netcat socat ssh scp sftp rsync gh aws gsutil gcloud az
    rclone mail mailx sendmail""".split()  # noqa: SIM905
)


def judge_script(case: Case, command: str, found: list[Finding]) -> None:
    """`found` are the findings of the plain scan."""
    script = Script(command, case.call.cwd, case.project.places.home)
    outcomes, sources = script.disk.outcomes.values(), script.disk.sources
    for given, output in script.converted:  # decoding a secret that a file holds adds none
        if given in sources.values() and case.project.find(given):
            sources[f"decoded {len(sources)}"] = output
    written = "\n".join(text for outcome in outcomes for text in outcome.added)
    if outcomes:
        from secretgate.policy.writes import judge_disk

        _fill_known_variables(case, script)
        judge_disk(case, script.disk)
        _judge_unknown_writes(case, script, command, written)
    _judge_plain(case, command, found, written)
    _judge_built(case, script, command, written)
    case.objections += guard_objections(script, case.project)
    programs = {step.program for step in script.steps}
    if "git" in programs and not case.secrets:
        from secretgate.policy.shell.commits import judge_git

        case.secrets = judge_git(script, case.project)
    if programs & _UPLOADERS and not case.secrets:
        from secretgate.policy.shell.uploads import judge_uploads

        case.secrets = judge_uploads(script, case.project)


def _judge_plain(case: Case, command: str, found: list[Finding], written: str) -> None:
    """A value that only goes into a file has been judged as part of that file."""
    if written:
        firsts = {finding: command[slice(*finding.parts[0])] for finding in found[:1000]}
        found = [f for f, value in firsts.items() if command.count(value) > written.count(value)]
    case.add_secrets(case.project.hits(command, found), "put in a command")


def _judge_built(case: Case, script: Script, command: str, written: str) -> None:
    """The text that the command's words become."""
    project, on_disk = case.project, list(script.disk.sources.values())
    if not script.parsed:
        script.literals.append(command.replace("\\\n", "").translate(dict.fromkeys(b"'\"\\")))
    pieces = [text for text in script.texts if text not in on_disk and text not in command]
    built = "\n".join(pieces)
    text = "\n".join([built, *script.literals])
    found = project.blocking(text) if text else []
    if found:
        known = [command, written, *on_disk]
        found = [
            finding
            for finding in found[:1000]
            if (finding.start < len(built) or project.is_certain(finding))
            and not any(text[slice(*finding.parts[0])] in other for other in known)
        ]
        hits = [Hit(hit.rule, hit.tag) for hit in project.hits(text, found)]
        case.add_secrets(hits, "put together")
    if [step.args[:1] for step in script.steps if step.program == "secretgate"] != [["move"]]:
        case.check_masks(f"{command}\n{text}", "\n".join([written, *on_disk]))


def _judge_unknown_writes(case: Case, script: Script, command: str, written: str) -> None:
    """With `sed` and the like we may not know the result, but we see the pragma go in."""
    unsure = [o for o in script.disk.outcomes.values() if o.after is None and not o.removed]
    if unsure and ("pragma:" in command or "leaks:allow" in command):
        from secretgate.policy.excuses import pragma_lines

        if len(pragma_lines(command)) > len(pragma_lines(written)):
            deed = "add a comment to {path} that excuses a secret"
            case.objections.append(Objection("own-pragma", deed, unsure[0].path))


def _fill_known_variables(case: Case, script: Script) -> None:
    """`echo "$TOKEN" > config.py` hard-codes the secret, unseen or not."""
    project = case.project
    for outcome in script.disk.outcomes.values():
        after = outcome.after or ""
        if "${" not in after or project.relative(outcome.path) == outcome.path:
            continue
        used = {n: v for n, v in project.places.env.items() if len(v) > 7 and unknown(n) in after}
        secrets = {name: value for name, value in used.items() if project.blocking(value)}
        if secrets:
            from secretgate.engine.filekind import is_dotenv
            from secretgate.system.git import is_ignored

            ignored = is_ignored(outcome.path)
            if not (ignored or (ignored is None and is_dotenv(outcome.path))):
                for name, value in secrets.items():
                    outcome.after = after = after.replace(unknown(name), value)
