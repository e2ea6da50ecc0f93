"""Writing that is never half done."""

from __future__ import annotations

import errno
import os

from secretgate.system import paths
from secretgate.system.files import is_folder, make_folders, read_bytes

_DRAFT = ".secretgate.tmp"


def write_atomic(
    path: str,
    data: bytes,
    mode: int = 0o600,
    *,
    overwrite: bool = True,
    durable: bool = True,
    replacing: bytes | None = None,
) -> None:
    """Write all of `data` or nothing. An existing file keeps its mode, owner and symlinks.

    Without `overwrite`, the first of several racing writers wins and the others get
    FileExistsError. So does a writer who finds that the file no longer holds `replacing`.
    Without `durable`, a power cut may lose the data.
    """
    path = paths.absolute(path)
    make_folders(paths.parent(path), 0o755 if mode & 0o044 else 0o700)
    old = os.stat(path) if paths.exists(path) else None
    draft = f"{path}.{os.urandom(4).hex()}{_DRAFT}"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode & 0o600)) as f:
            f.write(data)
            f.flush()
            if durable:
                os.fsync(f.fileno())
        if old and not paths.WINDOWS and os.geteuid() == 0:
            os.chown(draft, old.st_uid, old.st_gid)
        os.chmod(draft, old.st_mode & 0o7777 if old else mode)
        if replacing is not None and read_bytes(path) != replacing:
            raise FileExistsError(errno.EEXIST, "changed by another program")
        (os.replace if overwrite else os.link)(draft, path)
    except OSError as error:  # the draft's name would mean nothing to the user
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if paths.exists(draft):
            os.unlink(draft)


def remove_drafts(path: str) -> None:
    """Delete what killed writers of `path` left behind. Only safe while no other is at work."""
    folder, start = paths.parent(paths.absolute(path)), paths.name(paths.absolute(path)) + "."
    for name in os.listdir(folder) if is_folder(folder) else ():
        if name.startswith(start) and name.endswith(_DRAFT):
            os.unlink(f"{folder}/{name}")
