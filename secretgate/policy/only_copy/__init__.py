"""Stops a call that would destroy a secret of which nothing else has a copy.

- `losses` works out which values a call takes out of the inventory's sources, and not on purpose;
- `fate` says what becomes of a file's content, and `existence_tests` whether it is written at all;
- `copies` looks for them elsewhere: in git, in other files and in backups;
- `memory` keeps what earlier calls showed: the agent's own values, and where it put backups;
- `learning` fills it.
"""
