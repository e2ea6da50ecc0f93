"""Files that hold one secret and nothing else."""

from __future__ import annotations

from secretgate.engine.file_kinds import is_entry_of_secrets
from secretgate.system import paths

_SECRET_FILES = (
    ".vault-token",
    ".vault-pass",
    ".vault-password",
    "/master.key",
    "huggingface/token",
)


def is_secret_file(name: str) -> bool:
    folder, _, last = paths.slashed(name).rpartition("/")
    if "/run/secrets/" in folder + "/":
        return bool(last) and not last.endswith(("namespace", ".crt"))
    path = f"{folder}/{last}"
    return is_entry_of_secrets(path) or path.replace("_", "-").endswith(_SECRET_FILES)
