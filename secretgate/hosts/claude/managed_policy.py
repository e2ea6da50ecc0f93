"""What an administrator's settings for Claude Code do to our hooks and our plugin."""

from __future__ import annotations

import plistlib
import sys
from collections.abc import Iterator
from pathlib import Path

from secretgate.hosts import Json
from secretgate.hosts.setup.base import MANAGED, Problem, Setup
from secretgate.hosts.setup.plugin_files import NAME
from secretgate.hosts.setup.settings import lookup
from secretgate.system import SecretgateError, files, jsonc

if sys.platform == "win32":
    import winreg

_PLIST = "/Library/Managed Preferences/com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"
# Whether a source must be on the list, or off it.
_MARKETPLACE_LISTS = {
    "strictKnownMarketplaces": True,
    "allowedMarketplaces": True,
    "blockedMarketplaces": False,
}
_GUARD_OPTIONS = ("pluginConfigs", "cc-plugin-sec-default@builtin", "options")


class ManagedPolicy:
    """The managed settings in force. Of server, device profile and files, only the first that has
    any counts, unless it asks for a merge. Among the files, the last wins."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        folder = Path(setup.host.managed_folder)
        self._marketplace = (folder / NAME).as_posix()
        drop_ins = sorted(folder.glob("managed-settings.d/[!.]*.json"))
        self.files = [folder / "managed-settings.json", *drop_ins]
        cached = setup.folder / "remote-settings.json"
        above = [(str(cached), setup.file(cached).load()), *_device_profile()]
        above = [(source, settings) for source, settings in above if settings]
        is_alone = above and above[0][1].get("managedSourcesBehavior") != "merge"
        self.overrides_files = above[0][0] if is_alone else None
        from_files = [(str(path), setup.file(path).load()) for path in reversed(self.files)]
        self._layers = above[:1] if is_alone else above + from_files  # the strongest first

    @property
    def is_present(self) -> bool:
        return any(settings for _, settings in self._layers)

    def problems(self, installed: list[str]) -> Iterator[Problem]:
        source, is_off = self._setting("disableAllHooks")
        if is_off:
            yield Problem(f"{source} turns the hooks off", "remove disableAllHooks from it")
        if MANAGED in installed and self.overrides_files:
            what = f"the host reads {self.overrides_files} in place of the managed files"
            yield Problem(what, 'set "managedSourcesBehavior": "merge" at its source')
        is_managed = MANAGED in installed and not self.overrides_files
        fix = f"ask an administrator to {self._setup.reinstall(MANAGED)}"
        if not is_managed:
            for key, source, lost in self._locks_on_users():
                yield Problem(f"{key} in {source} turns our {lost} off", fix)
        origin = self._marketplace if is_managed else "skills-dir"
        for key, must_list in _MARKETPLACE_LISTS.items():
            source, listed = self._setting(key)
            if listed is not None and (origin in str(listed)) != must_list:
                what = f"{key} in {source} turns our plugin off"
                yield Problem(what, f"ask an administrator to allow the source {origin} there")
        plugin = f"{NAME}@{NAME if is_managed else origin}"
        source, is_enabled = self._setting("enabledPlugins", plugin)
        if is_enabled is False:
            yield Problem(f"{source} turns our plugin off", f"remove {plugin} from it")

    def _locks_on_users(self) -> Iterator[tuple[str, str, str]]:
        """Each key that is set, its source, and what of ours it turns off."""
        for keys in (
            ("allowManagedHooksOnly",),
            ("strictPluginOnlyCustomization",),
            (*_GUARD_OPTIONS, "allowManagedModsOnly"),
        ):
            source, value = self._setting(*keys)
            spares_hooks = len(keys) > 1 or (isinstance(value, list) and "hooks" not in value)
            if value:
                yield keys[-1], source, "plugin" if spares_hooks else "hooks"

    def _setting(self, *keys: str) -> tuple[str, object]:
        found = ((source, lookup(settings, *keys)) for source, settings in self._layers)
        return next((pair for pair in found if pair[1] is not None), ("", None))


def _device_profile() -> Iterator[tuple[str, Json]]:
    """What device management has set, on macOS or Windows."""
    try:
        if sys.platform == "win32":
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, _REGISTRY_KEY) as key:
                yield rf"HKLM\{_REGISTRY_KEY}", jsonc.loads(winreg.QueryValueEx(key, "Settings")[0])
        elif data := files.read_bytes(_PLIST):
            yield _PLIST, plistlib.loads(data)
    except FileNotFoundError:
        pass
    except ValueError:
        raise SecretgateError("the device's policy for Claude Code cannot be read") from None
