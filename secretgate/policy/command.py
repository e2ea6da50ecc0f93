"""Puts a shell command to every check. Most commands are not even parsed."""

from __future__ import annotations

from secretgate.policy.commits import judge_git
from secretgate.policy.confidence import SEND, WRITE
from secretgate.policy.forbidden_commands import forbidden_objections
from secretgate.policy.guard import guard_objections
from secretgate.policy.pragmas import pragma_lines
from secretgate.policy.review import Review, select
from secretgate.policy.uploads import judge_uploads
from secretgate.policy.verdict import Objection
from secretgate.policy.write_back.plan import judge_bystanders
from secretgate.policy.writes import judge_disk, judge_sources
from secretgate.shell.lexer import TooComplex
from secretgate.shell.quick_path import needs_parser, plain_steps
from secretgate.shell.script import Script
from secretgate.shell.words import unknown
from secretgate.system.virtual_disk import UNKNOWN

_MAX_BUILT = 1 << 20  # characters that neither stand in the command nor go into a file
_LONG = 500  # characters; searching the command for each short piece would take quadratic time


def judge_command(review: Review, command: str) -> None:
    project = review.project
    steps = plain_steps(command, review.call.cwd, project.locations.home)
    if steps is None or needs_parser(steps) or "[REDACTED:" in command:
        _judge_script(review, command)
    elif found := project.secrets(SEND, command):
        review.add_secrets(project.hits(SEND, command, found), "put in a command")
    else:
        review.objections += forbidden_objections(steps, project)


def _judge_script(review: Review, command: str) -> None:
    project = review.project
    script = Script(command, review.call.cwd, project.locations.home)
    outcomes, sources = script.disk.outcomes.values(), script.disk.sources
    for given, output in script.converted:  # decoding a secret that a file holds adds none
        if given in sources.values() and project.find(given):
            sources[f"decoded {len(sources)}"] = output
    written = [text for outcome in outcomes for text in outcome.added]
    if outcomes:
        _fill_known_variables(review, script)
        judge_disk(review, script.disk)
        _judge_unknown_writes(review, script, command, "\n".join(written))
        _judge_redactions(review, script)
    if review.repairs:
        judge_bystanders(review, [step.program for step in script.steps])
    if not review.secrets:
        _judge_words(review, script, command, written)
    if review.secrets:
        return
    review.objections += guard_objections(script, project)
    review.objections += forbidden_objections(script.steps, project)
    if outcomes:
        judge_sources(review, script.disk, script.steps)
    senders = {step.sends for step in script.steps} - {""}
    if senders & {"git", "gh"}:
        review.secrets = judge_git(script, project)
    if senders - {"git"} and not review.secrets:
        review.secrets = judge_uploads(script, project)


def _judge_words(review: Review, script: Script, command: str, written: list[str]) -> None:
    """The command as typed and as built, less what goes into a file and was judged with it."""
    project, on_disk = review.project, list(script.disk.sources.values())
    judged = {*written, *on_disk}
    texts = dict.fromkeys([*script.texts, *script.disk.passing])
    pieces = [t for t in texts if t not in judged and (len(t) < _LONG or t not in command)]
    short = "\n".join(text for text in written if len(text) < _LONG)
    for text in sorted({t for t in written if len(t) >= _LONG}, key=len, reverse=True)[:50]:
        if text in command:
            command = command.replace(text, "\n" * text.count("\n"), 1)
        else:
            short += f"\n{text}"
    for remote in {step.remote_script() for step in script.steps} - {""}:
        inner = Script(remote, "/" + unknown("PWD"), unknown("HOME"))
        script.literals += [*inner.texts, *inner.literals]
    if not script.parsed:
        script.literals.append(command.replace("\\\n", "").translate(dict.fromkeys(b"'\"\\")))
    built = "\n".join(pieces)
    text = "\n".join([built, *script.literals])
    if len(text) > _MAX_BUILT:
        raise TooComplex
    if [step.args[:1] for step in script.steps if step.program == "secretgate"] != [["move"]]:
        review.check_masks(f"{command}\n{text}", "\n".join(judged))

    typed = project.secrets(SEND, command)
    typed = select(typed, command, lambda value: command.count(value) > short.count(value))
    if typed:
        review.add_secrets(project.hits(SEND, command, typed), "put in a command")
    elif found := project.secrets(SEND, text):
        found = [f for f in found if f.start < len(built) or project.is_certain(f)]
        seen = "\n".join([command, *judged])
        found = select(found, text, lambda value: value not in seen)
        hits = [hit.at() for hit in project.hits(SEND, text, found)]
        review.add_secrets(hits, "put together")


def _judge_unknown_writes(review: Review, script: Script, command: str, written: str) -> None:
    """With `sed` and the like we may not know the result, but we see the pragma go in."""
    unsure = [o for o in script.disk.outcomes.values() if o.after is None and not o.removed]
    if unsure and len(pragma_lines(command)) > len(pragma_lines(written)):
        action = "add a comment to {path} that excuses a secret"
        review.objections.append(Objection("own-pragma", action, unsure[0].path))


def _judge_redactions(review: Review, script: Script) -> None:
    """A copy made by `secretgate redact` must not take the place of its original."""
    for outcome in script.disk.outcomes.values():
        for step in script.origins(outcome.after or ""):
            is_redaction = step.program == "secretgate" and step.args[:1] == ["redact"]
            if is_redaction and step.stdin == outcome.before and review.project.find(step.stdin):
                review.objections.append(
                    Objection("mask-written", "put a mask in {path}", outcome.path)
                )


def _fill_known_variables(review: Review, script: Script) -> None:
    """`echo "$TOKEN" > config.py` hard-codes the secret, unseen or not."""
    project = review.project
    for outcome in script.disk.outcomes.values():
        after = outcome.after or ""
        if UNKNOWN not in after:
            continue
        names = {rest.partition(UNKNOWN)[0] for rest in after.split("${")}
        used = {name: value for name, value in project.variables() if name in names}
        secrets = {n: v for n, v in used.items() if project.secrets(WRITE, v, deny_words=False)}
        if secrets and project.is_source_file(outcome.path):
            for name, value in secrets.items():
                outcome.after = after = after.replace(unknown(name), value)
