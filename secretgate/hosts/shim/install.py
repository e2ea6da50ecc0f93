"""Installs the JavaScript module, and proves that it loads."""

from __future__ import annotations

import json
import random
import shutil
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from secretgate.engine.masks import MASK_START
from secretgate.hosts import Json
from secretgate.hosts.setup import commands
from secretgate.hosts.setup.base import PROJECT, TIMEOUT_SECONDS, USER, Problem, Sample
from secretgate.hosts.setup.own_file import OwnFileSetup
from secretgate.rules.samples import expand
from secretgate.system.locations import PACKAGE

_HOSTS = Path(PACKAGE, "hosts")
_HEADING = "// Written by `secretgate install`, which will overwrite any change."


class ShimSetup(OwnFileSetup):
    modules_folder: ClassVar[str]  # in the user's folder, and in the project's
    path_key: ClassVar[str]  # the argument that names the file to write

    @abstractmethod
    def runtime(self, search_path: str | None = None) -> tuple[str | None, dict[str, str]]:
        """The program that runs the host's JavaScript, if it is found, and its variables."""

    @abstractmethod
    def shell_result(self, output: str) -> object:
        """A command's output, as the shim hands it to the hook."""

    def path(self, scope: str) -> Path:
        folder = self.folder if scope == USER else self.project_folder
        return folder / self.modules_folder / "secretgate.js"

    def content(self, scope: str) -> str:
        constants = {
            "COMMAND": self.words(scope),
            "COMPLAINT": self.complaint(scope),
            "NOT_ON_PATH": commands.NOT_ON_PATH,
        }
        lines = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]
        sources = (_HOSTS / "shim/bridge.js", _HOSTS / self.name / "shim.js")
        return "\n".join([_HEADING, *lines, "", *(path.read_text("utf-8") for path in sources)])

    def runs_after(self, tool: str) -> bool:
        return True  # the module that asks before a tool is the one that asks after it

    def is_refusal(self, reply: Json) -> bool:
        return "deny" in reply

    def shell_sample(self, scope: str, command: str, output: str | None = None) -> Sample:
        call = {"tool_name": "bash", "tool_input": {"command": command}}
        if output is None:
            return self._sample(scope, "PreToolUse", call)
        result = {"tool_response": self.shell_result(output)}
        return self._sample(scope, "PostToolUse", call | result)

    def write_sample(self, scope: str, path: str, content: str) -> Sample:
        call = {"tool_name": "write", "tool_input": {self.path_key: path, "content": content}}
        return self._sample(scope, "PreToolUse", call)

    def _sample(self, scope: str, event: str, fields: Json) -> Sample:
        common = {"hook_event_name": event, "session_id": "sample", "cwd": self.locations.root}
        return Sample(self.words(scope), {}, common | fields)

    def trial_arguments(self, scope: str) -> list[str]:
        """With these the `runtime` plays the host to the installed module: see trial.mjs."""
        stand_in = _HOSTS / self.name / "stand_in.mjs"
        return [*map(str, (_HOSTS / "shim/trial.mjs", self.path(scope), stand_in))]

    def host_trials(self) -> Iterator[str | Problem]:
        """A host may skip a module that does not load, and say nothing."""
        program, env = self.runtime()
        for scope in self.installed_scopes():
            if self.alteration(scope) or (scope == PROJECT and not shutil.which("secretgate")):
                continue
            if not program:
                what = f"{self.path(scope)} was not tried, as there is no program to load it with"
                yield Problem(what, f"put {self.name} on the PATH", is_certain=False)
            elif self._masks(program, env, scope):
                yield f"the module loads and masks ({scope})"
            else:
                fix = f"upgrade {self.title}, and {self.reinstall(scope)}"
                yield Problem(f"{self.path(scope)} does not load, or does not mask", fix)

    def _masks(self, program: str, env: dict[str, str], scope: str) -> bool:
        secret = expand("glpat-{alnum:20}", random.Random(0))
        event = self.shell_sample(scope, "ls", f"key {secret}\n").payload
        # In a folder of its own, the runtime loads nothing of the project, and the log stays clean.
        with tempfile.TemporaryDirectory() as folder:
            try:
                printed = subprocess.run(
                    [program, *self.trial_arguments(scope)],
                    input=f"{json.dumps(event)}\n".encode(),
                    capture_output=True,
                    cwd=folder,
                    env={**self.locations.env, **env, "XDG_STATE_HOME": folder},
                    timeout=TIMEOUT_SECONDS,
                ).stdout.decode(errors="replace")
            except (OSError, subprocess.TimeoutExpired):
                return False
        return MASK_START in printed and secret not in printed
