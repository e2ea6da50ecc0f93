"""Notes in the memory what a call that may run says about values and backups."""

from __future__ import annotations

from secretgate.policy.call import Call
from secretgate.policy.only_copy.fate import Fate
from secretgate.policy.only_copy.memory import Memory
from secretgate.policy.project import Project
from secretgate.system.virtual_disk import Outcome

_SHORTEST_LINE, _MOST_LINES = 10, 200


def learn(call: Call, outcomes: list[Outcome], fate: Fate, project: Project) -> None:
    """`outcomes` are the files that the call may put secrets in."""
    command, own_text = call.command or "", call.own_text
    inventory, tag, memory = project.inventory, project.tags.tag, Memory(project.locations)
    for outcome in outcomes:
        # Whole lines, since finding the values in them would cost each write much more.
        old = set(outcome.before.splitlines())
        new = [line.strip() for line in (outcome.after or "").splitlines() if line not in old]
        for line in new[:_MOST_LINES]:
            if len(line) >= _SHORTEST_LINE and line in own_text:
                memory.add_agent_made(tag(line))
    unseen = [outcome.path for outcome in outcomes if not outcome.exact]
    if unseen and call.generates:
        held = [tag(value.text) for value in inventory.values()]
        memory.expect(tag(command), dict.fromkeys(unseen, held))
    for path in inventory.sources():
        for copy in fate.copies_of(path):
            for origin in copy.made_from - {copy.path}:
                memory.add_backup(copy.path, origin)
    memory.save()


def learn_generated(command: str, project: Project) -> None:
    """After a command: the values that it was expected to generate are the agent's own."""
    memory, tag = Memory(project.locations), project.tags.tag
    if expected := memory.take_expected(tag(command)):
        for path, earlier in expected.items():
            source = project.inventory.source(path)
            for new in {tag(value.text) for value in source.secrets} if source else ():
                if new not in earlier:
                    memory.add_agent_made(new)
        memory.save()
