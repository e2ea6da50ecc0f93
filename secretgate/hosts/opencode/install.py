"""Installs our plugin in OpenCode, and checks that it would load it."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts.opencode import DESCRIPTION
from secretgate.hosts.setup.base import MANAGED, PROJECT, USER, Problem
from secretgate.hosts.setup.json_editor import JsonEditor
from secretgate.hosts.shim.install import ShimSetup
from secretgate.system import SecretgateError, files
from secretgate.system.atomic_write import write_atomic


class OpenCodeSetup(ShimSetup):
    host, tested_version = DESCRIPTION, "1.19.5"
    modules_folder, path_key = "plugins", "filePath"
    scopes = (USER, PROJECT, MANAGED)
    allows_comments = True

    def path(self, scope: str) -> Path:
        if scope == MANAGED:
            return Path(self.host.managed_folder, "plugins/secretgate.js")
        return super().path(scope)

    def install(self, scope: str) -> bool:
        changed = super().install(scope)
        if scope != MANAGED or self._is_listed():
            return changed
        document = self._managed_document()
        if self._managed_plugins() is None:
            document.append([], [], "plugin")
        document.append(["plugin"], self._listing)
        write_atomic(str(self._managed_config), files.encode(document.text), 0o644)
        return True

    def uninstall(self, scope: str) -> bool:
        was_listed = scope == MANAGED and self._is_listed()
        if was_listed:
            document = self._managed_document()
            document.remove(["plugin", (self._managed_plugins() or []).index(self._listing)])
            if document.is_blank(["plugin"]):
                document.remove(["plugin"])
            if document.is_blank([]):
                self._managed_config.unlink()
            else:
                write_atomic(str(self._managed_config), files.encode(document.text))
        return super().uninstall(scope) or was_listed

    @property
    def _managed_config(self) -> Path:
        """The host searches no managed folder for plugins, so this file has to list ours."""
        return Path(self.host.managed_folder, "opencode.json")

    @property
    def _listing(self) -> str:
        return self.path(MANAGED).as_uri()

    def _managed_document(self) -> JsonEditor:
        text = files.read_text(str(self._managed_config)) or ""
        return JsonEditor(text if text.strip() else "{}\n")

    def _managed_plugins(self) -> list[object] | None:
        settings = self.file(self._managed_config).load()
        if not isinstance(settings.get("plugin", []), list):
            raise SecretgateError(f'{self._managed_config}: "plugin" must be a list')
        return settings.get("plugin")

    def _is_listed(self) -> bool:
        return self._listing in (self._managed_plugins() or ())

    def runtime(self, search_path: str | None = None) -> tuple[str | None, dict[str, str]]:
        """With this variable, the host acts as the Bun that it was built with."""
        return shutil.which(self.name, path=search_path), {"BUN_BE_BUN": "1"}

    def shell_result(self, output: str) -> object:
        return output

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        if MANAGED in installed and not self._is_listed():
            what = f"{self._managed_config} does not list our plugin"
            yield Problem(what, self.reinstall(MANAGED))
        for_project = ["OPENCODE_DISABLE_PROJECT_CONFIG"] * (installed == [PROJECT])
        for name in ("OPENCODE_PURE", *for_project):
            if self.locations.env.get(name, "").lower() in ("1", "true"):
                yield Problem(f"{name} makes the host skip our plugin", "unset that variable")


SETUP = OpenCodeSetup
