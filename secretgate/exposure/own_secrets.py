"""The user's own secrets: those of this project, and of each that had a conversation."""

from __future__ import annotations

from secretgate.engine.known_value import ENTRY, KnownValue
from secretgate.exposure.stores import StoredFile
from secretgate.policy.project import Project
from secretgate.system import SecretgateError, describe, files, paths
from secretgate.system.locations import Locations


def own_secrets(
    here: Project, stored: list[StoredFile], problems: dict[str, str]
) -> dict[str, KnownValue]:
    """Each by its text. A value that is in a file and in the environment counts as the file's."""
    here.inventory.discover()
    values, roots = here.inventory.values(), {here.locations.root}
    for folder in sorted({folder for file in stored for folder in file.projects}):
        if not paths.is_absolute(folder := paths.slashed(folder)) or not files.is_folder(folder):
            continue
        if (locations := Locations(folder)).root not in roots:
            roots.add(locations.root)
            project = Project(locations)
            try:
                project.use_sound_configs()
                project.inventory.discover()
                values += project.inventory.values()
            except (SecretgateError, OSError) as error:
                problems[locations.root] = describe(error)
    values.sort(key=lambda value: (value.hunt == ENTRY, not value.path))
    return {value.text: value for value in reversed(values)}
