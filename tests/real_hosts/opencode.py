"""OpenCode: how to start it, and its tools."""

import json

from tests.real_hosts.chat import ChatHost, Patching, patch_text
from tests.real_hosts.driver import MCP_SERVER, SUBTASK, Call


class OpenCode(ChatHost):
    name, program = "opencode", "opencode-linux-x64/bin/opencode"
    home_folder = ".config/opencode"
    instructions = "AGENTS.md"
    model = "mock"
    checks_edits_first = refuses_masked_edits = True

    def launch(self, url, prompt, resume, flags=(), env=None, settings=None):
        provider = {
            "npm": "@ai-sdk/openai-compatible",  # built into the program
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {self.model: {"limit": {"context": 100_000, "output": 4_000}}},
        }
        server = {"type": "local", "command": [MCP_SERVER["command"], *MCP_SERVER["args"]]}
        config = {
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            **dict.fromkeys(["model", "small_model"], f"mock/{self.model}"),
            "share": "disabled",
            "snapshot": False,
            "permission": "allow",
            "mcp": {"demo": server},
            **(settings or {}),
        }
        switches = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")
        attached = [f"--file={word[1:]}" for word in prompt.split() if word.startswith("@")]
        return ["run", prompt, *attached, *flags] + ["--continue"] * resume, {
            **{f"OPENCODE_DISABLE_{name}": "1" for name in switches},
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "npm_config_offline": "true",  # it would install its plugin types in each config folder
            **(env or {}),
        }

    def shell(self, command, **options):
        return Call("bash", {"command": command, **options})

    def write(self, name, content):
        return Call("write", {"filePath": name, "content": content})

    def edit(self, name, old, new):
        return Call("edit", {"filePath": name, "oldString": old, "newString": new})

    def read(self, name):
        return Call("read", {"filePath": name})

    def search(self, pattern):
        return Call("grep", {"pattern": pattern})

    def mcp(self, name, fail=False):
        return Call("demo_fetch", {"path": str(self.box.project / name), "fail": fail})

    def resource(self, uri):
        return Call("read_mcp_resource", {"server": "demo", "uri": uri})

    def delegate(self):
        task = {"prompt": SUBTASK, "description": "Help", "subagent_type": "general"}
        return {"delegate": Call("task", task)}


class OpenCodePatching(Patching, OpenCode):
    model = "gpt-5.4"
    checks_edits_first = refuses_masked_edits = False

    def patch(self, *lines):
        return Call("apply_patch", {"patchText": patch_text(*lines)})
