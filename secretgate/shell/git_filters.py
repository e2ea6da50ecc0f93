"""The clean filter that stands between a file and what git stores of it."""

from __future__ import annotations

from secretgate.shell.git_call import GitCall

_ENCRYPTERS = ("crypt", "sops", "agebox", "age -", "gpg", "openssl enc", "vault", "strongbox")


def clean_filter(call: GitCall, path: str) -> str:
    """Its command; empty if there is none. Git LFS uploads the file as it is."""
    name = call.git().text("check-attr", "-z", "filter", "--", path).split("\0")[2]
    command = call.value(f"filter.{name}.process") or call.value(f"filter.{name}.clean")
    return "" if name == "lfs" else command


def is_encrypting(command: str) -> bool:
    return any(word in command.lower() for word in _ENCRYPTERS)
