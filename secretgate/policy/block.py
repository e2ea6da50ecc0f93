"""Before a tool: may this call run?"""

from __future__ import annotations

from secretgate.policy import messages
from secretgate.policy.allows import ONCE
from secretgate.policy.command import judge_command
from secretgate.policy.confidence import PASS, SEARCH
from secretgate.policy.flattened import FlattenedJson
from secretgate.policy.review import Review
from secretgate.policy.unchecked import cut_short
from secretgate.policy.verdict import Hit, Objection, Verdict
from secretgate.policy.writes import judge_changes, judge_unknown_changes
from secretgate.rules.enforcement import ALLOW
from secretgate.startup import fast_json
from secretgate.system import paths
from secretgate.system.git import GitError
from secretgate.system.limits import LimitExceeded

_WRITING_VERBS = ("write", "edit", "creat", "move", "delet", "renam", "append", "copy", "save")
_PATH_KEYS = ("path", "file", "source", "dest", "target", "dir")


def judge_call(review: Review) -> Verdict | None:
    call, project = review.call, review.project
    project.look_in(call.cwd)
    if project.denies_tool(call.tool):
        action = "use a tool that deny_tools forbids"
        review.objections.append(Objection("denied-tool", action, is_waivable=True))
    try:
        if call.command is not None:
            judge_command(review, call.command)
        elif call.changes:
            judge_changes(review)
        else:
            _judge_arguments(review)
    except (LimitExceeded, GitError) as error:
        review.objections.append(cut_short(error))
    review.waive_secrets()
    return review.secrets or _object(review)


def _judge_arguments(review: Review) -> None:
    call, project = review.call, review.project
    text = FlattenedJson(call.arguments).text
    use = SEARCH if call.reads else PASS
    found = project.secrets(use, text, deny_words=not call.reads)
    review.add_secrets([hit.at() for hit in project.hits(use, text, found)], "send")
    review.check_masks(text)
    named = _named_paths(call.arguments)
    if any(project.reveals_key(paths.absolute(name, call.cwd)) for name in (*call.reads, *named)):
        review.objections.append(Objection("own-files", "read secretgate's key"))
    if named and not call.reads and any(verb in call.tool.lower() for verb in _WRITING_VERBS):
        judge_unknown_changes(review, named)


def _named_paths(arguments: object) -> list[str]:
    """The arguments of an unknown tool that are called like paths."""
    pairs = arguments.items() if isinstance(arguments, dict) else ()
    return [
        name
        for key, value in pairs
        if any(word in key.lower() for word in _PATH_KEYS)
        for name in (value if isinstance(value, list) else [value])
        if isinstance(name, str) and 0 < len(name) < 4096
    ]


def _object(review: Review) -> Verdict | None:
    call, project = review.call, review.project
    standing = [o for o in review.objections if o.rule not in project.config.disabled_guards]
    if standing and project.why_relaxed:
        review.waived += [_stopped(review, o, "") for o in standing if o.is_waivable]
        standing = [objection for objection in standing if not objection.is_waivable]
    if not standing:
        return None
    first = min(standing, key=lambda objection: objection.kind == Verdict.GUARD)
    if ALLOW in project.config.forbid:
        first.kind = Verdict.BLOCK  # nor may the host ask the user
        return _stopped(review, first, "")
    # An agent words `description` anew on each try, so only what takes effect names the call.
    changes = [[c.path, c.content, [list(edit) for edit in c.edits]] for c in call.changes]
    effect = call.command or changes or call.arguments
    tag = project.tags.tag(fast_json.dumps([call.tool, call.cwd, effect]))
    return None if project.allows.spend(tag) else _stopped(review, first, tag)


def _stopped(review: Review, objection: Objection, tag: str) -> Verdict:
    hit = Hit(objection.rule, tag, objection.path and review.project.shown(objection.path))
    if tag:
        hit.permission, hit.id = ONCE, tag
    return messages.stopped(objection, hit)
