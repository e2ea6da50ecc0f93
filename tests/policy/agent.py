"""Plays an agent against the policy, in process. Commands are only ever text."""

import time

from secretgate.hosts import CATALOG
from secretgate.policy import audit
from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.system.locations import Locations


def _call(tool="tool", arguments=None, **effect):
    return Call(tool, arguments or {}, Locations().root, **effect)


def before(*args, **effect):
    gate = Gate(Locations(), CATALOG)
    verdict = gate.before(_call(*args, **effect))
    if verdict:  # as the hook does, so that the user can allow it
        audit.record(gate.locations, "host", "tool", [verdict], time.monotonic())
    return verdict


def shell(command):
    return before("shell", {"command": command}, command=command)


def write(path, content):
    return before("write", changes=[Change(str(path), content)])


def edit(path, old, new):
    return before("edit", changes=[Change(str(path), edits=[(old, new, False)])])


def after(output, **effect):
    return Gate(Locations(), CATALOG).after(_call(**effect), output)


def seen(output, **effect):
    """The output as the model would get it."""
    verdict = after(output, **effect)
    return verdict.output if verdict else output


def rule(verdict):
    return verdict and verdict.hits[0].rule
