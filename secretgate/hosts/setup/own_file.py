"""Setting up a host that loads every file in a folder, so that one of them can be all ours."""

from __future__ import annotations

import contextlib
from abc import abstractmethod

from secretgate.hosts.setup import plugin_files
from secretgate.hosts.setup.base import Setup
from secretgate.system.atomic_write import remove_drafts


class OwnFileSetup(Setup):
    @abstractmethod
    def content(self, scope: str) -> str:
        """The file's text. It must hold the `complaint`, by which we know it again."""

    def install(self, scope: str) -> bool:
        self.check_scope(scope)
        path, content = self.path(scope), self.content(scope)
        return plugin_files.write(path.parent, {path.name: content})

    def uninstall(self, scope: str) -> bool:
        path, was_installed = self.path(scope), self.is_installed(scope)
        remove_drafts(str(path))
        if was_installed:
            path.unlink()
        with contextlib.suppress(OSError):  # each goes only if it is empty
            path.parent.rmdir()
            path.parent.parent.rmdir()
        return was_installed

    def is_installed(self, scope: str) -> bool:
        self.check_scope(scope)
        path = self.path(scope)
        return plugin_files.is_ours(path.parent, [path.name])

    def alteration(self, scope: str) -> str | None:
        path = self.path(scope)
        if plugin_files.outdated(path.parent, {path.name: self.content(scope)}):
            return "the file was changed, or is from another version or copy of secretgate"
        return None
