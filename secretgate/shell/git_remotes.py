"""Where a push goes, and which commits are known to be there already.

A tracking ref such as `origin/main` does not say which URL it came from, and outlives
`git remote set-url`. So it counts only with evidence that it describes today's URL.
"""

from __future__ import annotations

import os

from secretgate.shell.git_call import GitCall, is_bare_repository
from secretgate.system import files, paths
from secretgate.system.git import Git, GitError
from secretgate.system.locations import is_work_tree


def push_urls(call: GitCall, remote: str) -> list[str]:
    """`remote` is a remote's name, or a URL."""
    if own := call.values(f"remote.{remote}.pushurl"):
        return [_rewritten(url, call, "insteadof") or url for url in own]
    return [
        _rewritten(url, call, "pushinsteadof") or _rewritten(url, call, "insteadof") or url
        for url in call.values(f"remote.{remote}.url") or [remote]
    ]


def fetch_address(call: GitCall, url: str) -> str:
    return address(_rewritten(url, call, "insteadof") or url, call.top)


def address(url: str, top: str) -> str:
    """One spelling for the URLs of a repository, whatever their protocol and user."""
    if folder := _local_folder(url, top):
        return folder.removesuffix(".git").rstrip("/")
    _, has_scheme, rest = url.rpartition("://")
    host, _, path = rest.partition("/" if has_scheme else ":")
    place = f"{host.rpartition('@')[2].removesuffix(':22')}/{path.strip('/')}"
    return place.lower().removesuffix(".git")


def _local_folder(url: str, top: str) -> str | None:
    path = url.removeprefix("file://")
    is_remote = ":" in path.partition("/")[0] and not paths.is_absolute(path)
    return None if is_remote else paths.absolute(path, top)


def _rewritten(url: str, call: GitCall, rule: str) -> str | None:
    """The longest `url.BASE.insteadOf` prefix gives way to its base."""
    rules = [
        (len(prefix), key[len("url.") : -len(rule) - 1])
        for key, prefix in call.config()
        if key.startswith("url.") and key.endswith("." + rule) and url.startswith(prefix)
    ]
    return max(rules)[1] + url[max(rules)[0] :] if rules else None


class Destination:
    """One URL that a push goes to. `held` are the ids of commits that it surely has."""

    def __init__(self, call: GitCall, url: str, ids: dict[str, str]) -> None:
        """`ids` are those of this repository's refs, by full name."""
        self.address = address(url, call.top)
        self.tracking = {name: id for name, id in ids.items() if name.startswith("refs/remotes/")}
        self.was_fetched = False  # since its settings last changed, even if that brought nothing
        self._call = call
        held = self._read_local(_local_folder(url, call.top))
        self.held = self._by_evidence() if held is None else held

    def _read_local(self, folder: str | None) -> set[str] | None:
        """A repository on this machine can simply be asked."""
        for place in (folder, f"{folder}.git") if folder else ():
            if is_bare_repository(place) or is_work_tree(place):
                asked = "\n".join([*self.tracking.values(), ""]).encode()
                listing = ("rev-list", "--no-walk", "--ignore-missing", "--all", "--stdin")
                try:
                    held = set(Git(place).text(*listing, stdin=asked).split())
                except GitError:
                    return None
                self.was_fetched = True
                return held
        return None

    def _by_evidence(self) -> set[str]:
        own, common = self._call.git_folders()
        since = _modified(f"{common}/config")  # no remote was re-pointed after that
        held: set[str] = set()
        for record in {f"{own}/FETCH_HEAD", f"{common}/FETCH_HEAD"}:
            lines = (files.read_text(record) or "").splitlines()
            fetched = {line.partition("\t")[0] for line in lines if self._is_named_in(line)}
            self.was_fetched |= bool(fetched) or (not lines and _modified(record) >= since)
            since = min(since, _modified(record)) if fetched else since
            held |= fetched
        for remote in self._remotes():
            is_cloned = self._was_cloned(f"{common}/logs/refs/remotes/{remote}/HEAD") or (
                remote == "origin" and self._was_cloned(f"{common}/logs/HEAD")
            )
            held.update(
                id
                for name, id in self.tracking.items()
                if name.startswith(f"refs/remotes/{remote}/")
                if is_cloned or _modified(f"{common}/{name}") >= since
            )
        return held

    def _remotes(self) -> list[str]:
        """Those whose stored settings lead here, for fetching and pushing alike."""
        call = self._call
        stored = [s for s in call.stored_config() if s[0].startswith("remote.")]
        urls = [(key[len("remote.") :].rpartition("."), url) for key, url in stored]
        places: dict[str, set[str]] = {}
        for (remote, _, kind), url in urls:
            if kind in ("url", "pushurl"):
                places.setdefault(remote, set()).add(fetch_address(call, url))
        return [remote for remote, addresses in places.items() if addresses == {self.address}]

    def _is_named_in(self, line: str) -> bool:
        """A line of FETCH_HEAD ends in `branch 'main' of URL`, or only the URL."""
        note = line.rpartition("\t")[2]
        return address(note.rpartition("' of ")[2], self._call.top) == self.address

    def _was_cloned(self, log: str) -> bool:
        first = files.read_head(log).decode("utf-8", "surrogateescape").partition("\n")[0]
        url = first.partition("\tclone: from ")[2]
        return bool(url) and fetch_address(self._call, url) == self.address


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
