"""GitHub Copilot CLI: how to start it, and its tools."""

import json
import os
from pathlib import Path

from tests.real_hosts.chat import ChatHost, Patching, patch_text
from tests.real_hosts.driver import MCP_SERVER, SUBTASK, Call


class Copilot(ChatHost):
    name, program = "copilot", "@github/copilot-linux-x64/copilot"
    instructions, user_instructions = "AGENTS.md", "copilot-instructions.md"
    model = "mock"
    checks_edits_first = refuses_masked_edits = True

    def __init__(self, box):
        super().__init__(box)
        servers = {"demo": {"type": "local", "tools": ["*"], **MCP_SERVER}}
        box.write(self.folder / "mcp-config.json", json.dumps({"mcpServers": servers}))

    def run(self, steps=None, *, prompt="go", stdin="", **options):
        """It reads piped text only in place of a prompt."""
        return super().run(steps, prompt="" if stdin else prompt, stdin=stdin, **options)

    def launch(self, url, prompt, resume, flags=(), env=None):
        arguments = ["-p", prompt] * bool(prompt) + ["--continue" if resume else "--trust-folder"]
        arguments += ["--allow-all-tools", *flags]
        return arguments, {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": self.model,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            # It would unpack itself into every new home.
            "COPILOT_PKG_CACHE_HOME": str(Path(os.environ["SECRETGATE_TEST_HOSTS"], "unpacked")),
            **(env or {}),
        }

    def path(self, name):
        return str(self.box.project / name)

    def shell(self, command, **options):
        return Call("bash", {"command": command, "description": "Run it", **options})

    def write(self, name, content):
        if (self.box.project / name).exists():  # which its own tool refuses
            return self.shell(f"cat > {name} <<'END'\n{content}END")
        return Call("create", {"path": self.path(name), "file_text": content})

    def edit(self, name, old, new):
        return Call("edit", {"path": self.path(name), "old_str": old, "new_str": new})

    def read(self, name):
        return Call("view", {"path": self.path(name)})

    def search(self, pattern):
        return Call("grep", {"pattern": pattern, "output_mode": "content"})

    def mcp(self, name, fail=False):
        return Call("demo-fetch", {"path": self.path(name), "fail": fail})

    def background(self, command):
        return self.shell(command, mode="async", shellId="job")

    def poll(self, started):
        return Call("read_bash", {"shellId": "job", "delay": 0})

    def delegate(self):
        task = {"name": "helper", "description": "Help", "agent_type": "general-purpose"}
        return {"delegate": Call("task", {"prompt": SUBTASK, **task})}


class CopilotPatching(Patching, Copilot):
    model = "gpt-5.4"
    checks_edits_first = refuses_masked_edits = False

    def write(self, name, content):
        removal = [f"*** Delete File: {name}"] * (self.box.project / name).exists()
        added = (f"+{line}" for line in content.splitlines())
        return self.patch(*removal, f"*** Add File: {name}", *added)

    def patch(self, *lines):
        return Call("apply_patch", patch_text(*lines))
