"""Installs our extension in Pi, and checks that it would load it."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from secretgate.hosts.instructions import lineage
from secretgate.hosts.pi import DESCRIPTION
from secretgate.hosts.setup.base import PROJECT, USER, Problem
from secretgate.hosts.shim.install import ShimSetup


class PiSetup(ShimSetup):
    host, tested_version = DESCRIPTION, "1.11.0"
    modules_folder, path_key = "extensions", "path"

    def runtime(self, search_path: str | None = None) -> tuple[str | None, dict[str, str]]:
        return shutil.which("node", path=search_path) or shutil.which("bun", path=search_path), {}

    def shell_result(self, output: str) -> object:
        return {"content": [{"type": "text", "text": output}]}

    def applies(self, scope: str) -> bool:
        return scope == USER or self.project_folder.resolve() != self.folder.parent.resolve()

    def advice(self, scope: str) -> str:
        where = " It loads them only when it is started in this very folder, and trusts it."
        return super().advice(scope) + where * (scope == PROJECT)

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        for scope in installed:
            path = self.path(scope)
            settings = path.parents[1] / "settings.json"
            for pattern in map(str, self.file(settings).load().get("extensions") or ()):
                if _excludes(pattern, path):
                    yield Problem(f"{settings} turns our extension off", f'remove "{pattern}"')
        if installed == [PROJECT] and not self._is_trusted():
            what = "this folder is not trusted, so its extensions are skipped"
            yield Problem(what, "start pi here and enter /trust", is_certain=False)

    def _is_trusted(self) -> bool:
        saved = self.file(self.folder / "trust.json").load()
        default = self.file(self.folder / "settings.json").load().get("defaultProjectTrust")
        decisions = (saved.get(folder) for folder in lineage(self.locations.root))
        return next((each for each in decisions if isinstance(each, bool)), default == "always")


def _excludes(pattern: str, path: Path) -> bool:
    spellings = (path.name, f"{path.parent.name}/{path.name}", path.as_posix())
    wanted = pattern[1:].removeprefix("./")
    return pattern.startswith(("!", "-")) and any(fnmatch(name, wanted) for name in spellings)


SETUP = PiSetup
