"""Before a tool: may this call run?"""

from __future__ import annotations

from secretgate.policy import messages
from secretgate.policy.allows import ONCE
from secretgate.policy.command import judge_command
from secretgate.policy.other_tools import judge_arguments
from secretgate.policy.review import Review
from secretgate.policy.unchecked import cut_short
from secretgate.policy.verdict import Hit, Objection, Verdict
from secretgate.policy.writes import judge_changes
from secretgate.rules.enforcement import ALLOW
from secretgate.startup import fast_json
from secretgate.system.git import GitError
from secretgate.system.limits import LimitExceeded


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
            judge_arguments(review)
    except (LimitExceeded, GitError) as error:
        review.objections.append(cut_short(error))
    review.waive_secrets()
    return review.secrets or _object(review)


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
