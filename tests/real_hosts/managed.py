"""Hosts on a machine that has an administrator's settings."""

from tests.real_hosts.claude import Claude
from tests.real_hosts.machine import Machine


class ClaudeUnderPolicy(Claude):
    """With any managed setting, as in a Team or Enterprise account, the host hides some text from
    a user's plugin."""

    def __init__(self, box):
        super().__init__(box)
        self.machine = Machine(box)
        self.machine.write("claude-code/managed-settings.json", '{"cleanupPeriodDays": 30}')
