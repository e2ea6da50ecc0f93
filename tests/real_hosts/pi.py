"""Pi: how to start it, and its tools."""

import json
import os
import subprocess

from tests.real_hosts.chat import ChatHost
from tests.real_hosts.driver import MCP_SERVER, Call


class Pi(ChatHost):
    name, program = "pi", ".bin/pi"
    home_folder = ".pi/agent"
    instructions = "AGENTS.md"

    def __init__(self, box):
        super().__init__(box)
        # A Node of its own, in `node` beside node_modules, comes before the machine's.
        own = self.binary.parents[2] / "node/bin"
        self.env["PATH"] = os.pathsep.join([str(own), self.env["PATH"]])
        version = subprocess.check_output(["node", "-p", "process.versions.node"], env=self.env)
        if [*map(int, version.split(b"."))] < [22, 19]:
            self.lacks("Node 22.19 or later")
        servers = {"demo": MCP_SERVER | {"exposure": "direct"}}
        box.write(self.folder / "mcp.json", json.dumps({"mcpServers": servers}))

    def launch(self, url, prompt, resume, flags=(), env=None):
        models = [{"id": "mock", "contextWindow": 100_000}]
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        declared = {"providers": {"mock": provider | {"models": models}}}
        self.box.write(self.folder / "models.json", json.dumps(declared))
        # It takes an attached file as an argument of its own.
        attached = [word for word in prompt.split() if word.startswith("@")]
        arguments = ["--model", "mock/mock", "--approve", "--tools", "+grep,+codemode", *flags]
        offline = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
        return [*arguments, *["--continue"] * resume, *attached, "-p", prompt], offline | (
            env or {}
        )

    def shell(self, command, **options):
        return Call("bash", {"command": command, **options})

    def write(self, name, content):
        return Call("write", {"path": name, "content": content})

    def edit(self, name, old, new):
        return Call("edit", {"path": name, "edits": [{"oldText": old, "newText": new}]})

    def read(self, name):
        return Call("read", {"path": name})

    def search(self, pattern):
        return Call("grep", {"pattern": pattern})

    def mcp(self, name, fail=False):
        return Call("mcp__demo__fetch", {"path": str(self.box.project / name), "fail": fail})

    def resource(self, uri):
        return Call("read_mcp_resource", {"server": "demo", "uri": uri})
