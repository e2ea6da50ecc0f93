"""A host in process: it asks the policy, writes files itself, and can be stopped at any step."""

from pathlib import Path

from secretgate.hosts import CATALOG, description
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.policy.session import Session
from secretgate.system import files
from secretgate.system.locations import Locations


class Host:
    def __init__(self, session="one", name="codex", can_repair=True):
        self.session, self.name, self.can_repair = session, name, can_repair
        self.notices = []

    def event(self, name="PostToolUse", **fields):
        payload = {"hook_event_name": name, "session_id": self.session, **fields}
        session = Session(description(self.name), payload, lambda: self.can_repair)
        gate = Gate(Locations(), CATALOG, session)
        gate.repair_files()
        self.notices += gate.notices
        return gate

    def ask(self, agent_id=None, **effect):
        self.call = Call("tool", {}, Locations().root, **effect)
        return self.event("PreToolUse", agent_id=agent_id).before(self.call)

    def ask_write(self, name, content, **fields):
        return self.ask(changes=[Change(name, content)], **fields)

    def ask_edit(self, name, old, new):
        return self.ask(changes=[Change(name, edits=[(old, new, False)])])

    def shell(self, command):
        return self.ask(command=command)

    def read(self, name):
        text = files.read_text(name)
        verdict = self.event().after(Call("read", {}, Locations().root, reads=[name]), text)
        return verdict.output if verdict else text

    def write(self, name, content):
        """The refusal, if there is one."""
        verdict = self.ask_write(name, content)
        if not verdict:
            Path(name).write_bytes(content.encode())
            self.event()
        return verdict

    def edit(self, name, old, new):
        verdict = self.ask_edit(name, old, new)
        if not verdict:
            (rewrite,) = self.call.rewrites.values()
            Path(name).write_bytes(rewrite.masked.encode())
            self.event()
        return verdict

    def end_turn(self):
        self.event("Stop")


def saved_copies():
    folder = Path(Locations().pending)
    return sorted(folder.iterdir()) if folder.exists() else []
