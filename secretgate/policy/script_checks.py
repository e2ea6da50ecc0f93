"""Parses a shell command, and puts what it writes, builds and sends to every check."""

from __future__ import annotations

from secretgate.policy.commits import judge_git
from secretgate.policy.confidence import SEND
from secretgate.policy.copied_values import fill_in_copied_values
from secretgate.policy.forbidden_commands import forbidden_objections
from secretgate.policy.guard import guard_objections
from secretgate.policy.pragmas import pragma_lines
from secretgate.policy.review import Review, select
from secretgate.policy.saved_scripts import judge_saved_script
from secretgate.policy.unchecked import about_secrets, cut_short
from secretgate.policy.uploads import judge_uploads
from secretgate.policy.verdict import Objection
from secretgate.policy.write_back.plan import judge_bystanders
from secretgate.policy.writes import judge_disk, judge_sources
from secretgate.shell.lexer import TooComplex
from secretgate.shell.script import Script
from secretgate.shell.words import unknown
from secretgate.system.git import GitError
from secretgate.system.limits import LimitExceeded

_MAX_BUILT = 16 << 20  # characters that neither stand in the command nor go into a file
_LONG = 500  # characters; searching the command for each short piece would take quadratic time


def judge_script(review: Review, command: str) -> None:
    project = review.project
    script = Script(command, review.call.cwd, project.locations.home)
    outcomes, sources = script.disk.outcomes.values(), script.disk.sources
    for given, output in script.converted:  # decoding a secret that a file holds adds none
        if given in sources.values() and project.find(given):
            sources[f"decoded {len(sources)}"] = output
    written = [text for outcome in outcomes for text in outcome.added]
    if outcomes:
        fill_in_copied_values(script, project)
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
    try:
        if senders & {"git", "gh"}:
            judge_git(review, script)
        for step in script.steps:
            if step.script_file() and not step.is_followed and not review.secrets:
                judge_saved_script(review, step)
        if senders - {"git"} and not review.secrets:
            judge_uploads(review, script)
    except (LimitExceeded, GitError) as error:
        review.objections.append(about_secrets(cut_short(error)))


def _judge_words(review: Review, script: Script, command: str, written: list[str]) -> None:
    """The command as typed and as built, less what goes into a file and was judged with it."""
    project, on_disk = review.project, list(script.disk.sources.values())
    judged = {*written, *on_disk}
    texts = dict.fromkeys([*script.texts, *script.disk.passing])
    pieces = [t for t in texts if t not in judged and (len(t) < _LONG or t not in command)]
    short = "\n".join(text for text in written if len(text) < _LONG)
    for text in sorted({t for t in written if len(t) >= _LONG}, key=len, reverse=True):
        script.deadline.check()
        if text in command:
            command = command.replace(text, "\n" * text.count("\n"), 1)
        else:
            short += f"\n{text}"
    for remote in {step.remote_script() for step in script.steps} - {""}:
        inner = Script(remote, "/" + unknown("PWD"), unknown("HOME"), asks_git=False)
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
