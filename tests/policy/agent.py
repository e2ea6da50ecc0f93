"""Plays an agent against the policy, in process. Commands are only ever text."""

from secretgate.policy.call import Call, Change
from secretgate.policy.gate import Gate
from secretgate.system.locations import Locations


def _call(tool="tool", arguments=None, **effect):
    return Call(tool, arguments or {}, Locations().root, **effect)


def before(*args, **effect):
    return Gate(Locations()).before(_call(*args, **effect))


def shell(command):
    return before("shell", {"command": command}, command=command)


def write(path, content):
    return before("write", changes=[Change(str(path), content)])


def edit(path, old, new):
    return before("edit", changes=[Change(str(path), edits=[(old, new, False)])])


def after(output, **effect):
    return Gate(Locations()).after(_call(**effect), output)


def seen(output, **effect):
    """The output as the model would get it."""
    verdict = after(output, **effect)
    return verdict.output if verdict else output


def rule(verdict):
    return verdict and verdict.hits[0].rule
