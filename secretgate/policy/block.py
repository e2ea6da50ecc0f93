"""Before a tool: may this call run?"""

from secretgate.policy.action import Call, Hit, Objection, Verdict
from secretgate.policy.project import Project
from secretgate.system import native, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from secretgate.engine.finding import Finding

_ENOUGH = 50
_WRITING_VERBS = ("write", "edit", "creat", "move", "delet", "renam", "append", "copy", "save")
_PATH_KEYS = ("path", "file", "source", "dest", "target", "dir")


class Case:
    """What the checks have against one call: the secrets that it holds, and other objections."""

    def __init__(self, call: Call, project: Project) -> None:
        self.call = call
        self.project = project
        self.secrets: Verdict | None = None
        self.objections: list[Objection] = []

    def add_secrets(self, hits: list[Hit], deed: str) -> None:
        if hits and not self.secrets:
            from secretgate.policy import wording

            self.secrets = wording.blocked_secrets(hits, deed)

    def check_masks(self, text: str, before: str = "", path: str | None = None) -> None:
        if "[REDACTED:" in text:
            from secretgate.policy.written_masks import adds_mask

            if adds_mask(text, before, path, self.project):
                deed = "put a mask in {path}" if path else "pass on a mask in place of a secret"
                self.objections.append(Objection("mask-written", deed, path or ""))


def select(found: "list[Finding]", text: str, wanted: "Callable[[str], bool]") -> "list[Finding]":
    """The first findings whose value passes a costly test. A refusal needs only a few."""
    answers: dict[str, bool] = {}
    chosen: list[Finding] = []
    for finding in found:
        value = text[slice(*finding.parts[0])]
        if value not in answers:
            answers[value] = wanted(value)
        if answers[value]:
            chosen.append(finding)
        if len(chosen) == _ENOUGH:
            break
    return chosen


def judge_call(call: Call, project: Project) -> Verdict | None:
    case = Case(call, project)
    project.look_in(call.cwd)
    if project.denies_tool(call.tool):
        case.objections.append(Objection("denied-tool", "use a tool that deny_tools forbids"))
    if call.command is not None:
        from secretgate.policy.shell import judge_command

        judge_command(case, call.command)
    elif call.changes:
        from secretgate.policy.writes import judge_changes

        judge_changes(case)
    else:
        _judge_arguments(case)
    return case.secrets or _object(case)


def _judge_arguments(case: Case) -> None:
    from secretgate.policy.document import Document

    call, project = case.call, case.project
    text = Document(call.arguments).text
    found = project.blocking(text, deny_words=not call.reads)
    if call.reads:  # a search pattern only looks like an assignment
        found = [finding for finding in found if project.is_certain(finding)]
    if found:
        case.add_secrets([Hit(h.rule, h.tag) for h in project.hits(text, found)], "send")
    case.check_masks(text)
    named = _named_paths(call.arguments)
    if any(project.reveals_key(paths.absolute(name, call.cwd)) for name in (*call.reads, *named)):
        case.objections.append(Objection("own-files", "read secretgate's key"))
    if named and not call.reads and any(verb in call.tool.lower() for verb in _WRITING_VERBS):
        from secretgate.policy.writes import judge_unknown_changes

        judge_unknown_changes(case, named)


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


def _object(case: Case) -> Verdict | None:
    call, project = case.call, case.project
    standing = [o for o in case.objections if o.rule not in project.config.disabled_guards]
    if not standing:
        return None
    from secretgate.policy import wording

    # An agent words `description` anew on each try, so only what takes effect names the call.
    changes = [[c.path, c.content, [list(edit) for edit in c.edits]] for c in call.changes]
    effect = call.command or changes or call.arguments
    tag = project.tags.tag(native.format_json([call.tool, call.cwd, effect]))
    if project.tags.revoke(tag):
        return None
    first = min(standing, key=lambda objection: objection.kind == Verdict.GUARD)
    return wording.stopped(first, Hit(first.rule, tag, first.path and project.shown(first.path)))
