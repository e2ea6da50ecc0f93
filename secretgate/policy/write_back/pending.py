"""The saved copies of files whose write, with masks in it, was let through; and their repair.

A copy is saved before the host is answered, so whatever is killed afterwards, the next hook call
in any session finds it and repairs the file. A repair changes nothing but masks, so it cannot undo
a newer edit. The copy outlives the first repair until the turn ends: a formatter that runs beside
our hook may have read the masks, and write them back.
"""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Collection, Iterable
from typing import Any

from secretgate.engine.masks import MASK
from secretgate.policy.write_back.original import Original
from secretgate.rules.pattern import Match, lazy
from secretgate.startup import fast_json
from secretgate.system import SecretgateError, files, paths
from secretgate.system.atomic_write import remove_drafts, write_atomic
from secretgate.system.locations import Locations
from secretgate.system.lock import locked

_FORMATTER_SECONDS = 600  # the longest that a host lets a hook run, by default
_ABANDONED_SECONDS = 7 * 24 * 3600  # a permission prompt can stand open over a weekend
_NO_RENAME = (errno.EBUSY, errno.EACCES, errno.EPERM)  # a mounted file, or a read-only folder
# A bare mask in YAML reads as a list of one item, which a formatter may lay out as it likes.
_MASK_AS_LIST = lazy(
    r"""\[\s*["']?(?P<body>REDACTED:[\w.-]+:(?P<tag>\w{8}))["']?,?\s*\]"""
    r"""|\n *- ["']?(?P<body>REDACTED:[\w.-]+:(?P<tag>\w{8}))["']?"""
)
_BOM = "\ufeff"


class Repair:
    """One write that is let through: `masked` is the text that the host is about to write."""

    def __init__(self, original: Original, masked: str, *, was_edit: bool = False) -> None:
        self.original = original
        self.masked = masked
        self.was_edit = was_edit  # it became a write, which may lose the file's BOM and CRLFs
        self.conversation = ""
        self.saved_at = self.repaired_at = 0.0
        self.is_latest = True  # no later write to the file has been seen
        self.codec, self.bom = "utf-8", ""

    def to_json(self) -> bytes:
        return fast_json.dumps(vars(self) | {"original": vars(self.original)}).encode()

    @staticmethod
    def from_json(data: bytes) -> Repair:
        fields: dict[str, Any] = fast_json.loads(data.decode())
        repair = Repair(Original(**fields.pop("original")), "")
        vars(repair).update(fields)
        return repair


class Result:
    """What a look at a pending repair did to its file."""

    RESTORED = "restored"  # the masks gave way to the values
    ROLLED_BACK = "rolled-back"  # the write had been cut short, so the file is as it was before
    FAILED = "failed"

    def __init__(self, kind: str, path: str, tags: Collection[str] = (), cause: str = "") -> None:
        self.kind = kind
        self.path = path
        self.tags = tags
        self.cause = cause


def save(locations: Locations, conversation: str, repairs: Iterable[Repair]) -> None:
    with locked(f"{locations.pending}.lock"):
        for repair in repairs:
            head = files.read_head(repair.original.path)
            repair.codec = files.encoding_of(head)
            repair.bom = _BOM if files.decode(head).startswith(_BOM) else ""
            repair.conversation, repair.saved_at = conversation, time.time()
            name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
            write_atomic(f"{locations.pending}/{name}", repair.to_json())


def note_writes(locations: Locations, written: Collection[str]) -> None:
    """Another call changes these files: what it leaves must not pass for a write cut short."""
    with locked(f"{locations.pending}.lock"):
        for record, repair in _load(locations.pending):
            if repair.is_latest and repair.original.path in written:
                repair.is_latest = False
                write_atomic(record, repair.to_json())


def discard(locations: Locations, texts: Collection[str]) -> None:
    """Delete the copies that were saved for writes of these texts, if the file is untouched."""
    with locked(f"{locations.pending}.lock"):
        for record, repair in _load(locations.pending):
            is_untouched = files.read_text(repair.original.path) == repair.original.text
            if repair.masked in texts and is_untouched and not repair.repaired_at:
                os.unlink(record)
        _remove_if_empty(locations.pending)


def settle(locations: Locations, ended: str | None = None) -> list[Result]:
    """Repair every file that needs it.

    Conversations whose name starts with `ended` have no tool under way, so their copies can go.
    """
    results = []
    with locked(f"{locations.pending}.lock"):
        for record, repair in _load(locations.pending):
            try:
                if result := _repair(repair):
                    results.append(result)
                    repair.repaired_at, repair.is_latest = time.time(), False
                if _is_over(repair, ended):
                    os.unlink(record)
                elif result:
                    write_atomic(record, repair.to_json())
            except (OSError, SecretgateError) as error:  # the copy stays, for the next call
                cause = getattr(error, "strerror", None) or str(error)
                results.append(Result(Result.FAILED, repair.original.path, cause=cause))
        _remove_if_empty(locations.pending)
    return results


def _remove_if_empty(folder: str) -> None:
    """That it is missing is all that a hook call needs to know."""
    if files.is_folder(folder) and not os.listdir(folder):
        os.rmdir(folder)


def _load(folder: str) -> list[tuple[str, Repair]]:
    """The newest first, since its copy has the spellings that the agent saw last."""
    loaded = []
    for name in sorted(os.listdir(folder) if files.is_folder(folder) else (), reverse=True):
        record = f"{folder}/{name}"
        if name.endswith(".tmp"):  # the draft of a hook that was killed
            os.unlink(record)
            continue
        try:
            loaded.append((record, Repair.from_json(files.read_bytes(record, 1 << 30) or b"")))
        except (ValueError, LookupError, TypeError):
            continue  # not ours, and no reason to hold up the other repairs
    return loaded


def _is_over(repair: Repair, ended: str | None) -> bool:
    now = time.time()
    if now - repair.saved_at > _ABANDONED_SECONDS:
        return True
    if repair.repaired_at and now - repair.repaired_at > _FORMATTER_SECONDS:
        return True
    # A file that was moved away with its masks is repaired once it is back.
    is_safe = bool(repair.repaired_at) or paths.exists(repair.original.path)
    return is_safe and ended is not None and repair.conversation.startswith(ended)


def _repair(repair: Repair) -> Result | None:
    path = repair.original.path
    if paths.absolute(path) != path:  # it has become a link, and the values belong nowhere else
        return None
    while (data := files.read_bytes(path)) is not None:
        codec, text = files.encoding_of(data), files.decode(data)
        if repair.is_latest and _is_cut_short(data, repair):
            result = Result(Result.ROLLED_BACK, path, repair.original.places)
            codec, text = repair.codec, repair.bom + repair.original.text
        else:
            restored = repair.original.restore(_with_masks_mended(text, repair))
            result, text = Result(Result.RESTORED, path, restored.places), restored.text
            if repair.was_edit and not repair.repaired_at:
                codec, text = repair.codec, _in_original_form(text, repair)
        if not result.tags or _replace(path, data, files.encode(text, codec)):
            # The copy must stay for as long as the remains of a mask stand in for its value.
            if "REDACTED" in text and any(f":{tag}" in text for tag in repair.original.places):
                raise SecretgateError("another program has altered a mask")
            return result if result.tags else None
    return None


def _with_masks_mended(text: str, repair: Repair) -> str:
    def mended(mask: Match[str]) -> str:
        if mask["tag"] not in repair.original.places:
            return mask[0]
        return " " * mask[0].startswith("\n") + f"[{mask['body']}]"

    return _MASK_AS_LIST.sub(mended, text) if "REDACTED:" in text else text


def _is_cut_short(data: bytes, repair: Repair) -> bool:
    """Whether the file holds just the start of what was to be written, and so lacks a mask."""
    ours = [m.end() for m in MASK.finditer(repair.masked) if m["tag"] in repair.original.places]
    written, whole, old = (
        text.removeprefix(_BOM.encode()).replace(b"\r", b"")
        for text in (data, *map(files.encode, (repair.masked[: ours[-1]], repair.original.text)))
    )
    return written not in (whole, old) and whole.startswith(written)


def _in_original_form(text: str, repair: Repair) -> str:
    old = repair.original.text
    if "\r" not in text and old.count("\r\n") * 2 > old.count("\n"):
        text = text.replace("\n", "\r\n")
    return repair.bom + text.removeprefix(_BOM)


def _replace(path: str, old: bytes, new: bytes) -> bool:
    """False if somebody has written to the file since it held `old`."""
    remove_drafts(path)
    status = os.stat(path)
    # A rename would leave the masks under a hard-linked file's other names.
    is_done = (_overwrite if status.st_nlink > 1 else _rename_over)(path, old, new)
    if is_done:
        # A host that sees a later time quotes the change to its model. This step is too small.
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 1))
    return is_done


def _rename_over(path: str, old: bytes, new: bytes) -> bool:
    try:
        write_atomic(path, new, replacing=old)
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno not in _NO_RENAME:
            raise
        return _overwrite(path, old, new)
    return True


def _overwrite(path: str, old: bytes, new: bytes) -> bool:
    """In place, and in an order that leaves at worst some blank lines at the end."""
    with open(path, "r+b", buffering=0) as file:
        if file.read() != old:
            return False
        file.write(b"\n" * (len(new) - len(old)))  # a full disk fails here, with nothing changed
        file.seek(0)
        file.write(new.ljust(len(old), b"\n"))
        file.truncate(len(new))
        os.fsync(file.fileno())
    return True
