"""Masks that the agent writes back into the file that held their values.

The write goes through with the masks in it, so no value enters the call, and the hook that runs
after the tool puts the values back:

- `original` maps a file's masks to its values, and restores them into a new text;
- `plan` decides, before the tool, whether a write with masks may go ahead;
- `safety` and `stray_masks` hold the refusals;
- `pending` keeps the values safe in the meantime, and repairs the file.
"""
