"""Gemini CLI: how to start it, its model's protocol, and its tools."""

import json
import re

from tests.real_hosts.driver import MCP_SERVER, SUBTASK, Call, Host

_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "mcpServers": {"demo": MCP_SERVER},
}


class Gemini(Host):
    name, program = "gemini", ".bin/gemini"
    instructions = "GEMINI.md"
    guards_dotenv = True

    def __init__(self, box):
        super().__init__(box)
        (self.folder / "settings.json").write_text(json.dumps(_SETTINGS))

    def launch(self, url, prompt, resume, model="gemini-2.5-flash", env=None):
        arguments = ["--model", model] * bool(model)  # with none, a router picks one
        arguments += ["--approval-mode", "yolo", "--prompt", prompt]
        return arguments + ["--resume", "latest"] * resume, {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_TELEMETRY_ENABLED": "false",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            **(env or {}),
        }

    def respond(self, path, request, scripts):
        streamed, part = ":streamGenerateContent" in path, {"text": "{}"}  # side calls are not
        if streamed:
            parts = request["contents"][-1]["parts"]
            results = [p["functionResponse"]["response"] for p in parts if "functionResponse" in p]
            result = "\n".join(map(str, results[-1].values())) if results else None
            is_subagent = '"complete_task"' in json.dumps(request.get("tools"))
            call = scripts[is_subagent].advance(result)
            if is_subagent and not call:
                call = Call("complete_task", {"result": {"response": "done"}})
            part = {"text": "done"}
            if call:
                part = {"functionCall": {"name": call.name, "args": call.input}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        answer = {"candidates": [candidate], "totalTokens": 1}
        return [answer] if streamed else answer

    def shell(self, command, **options):
        return Call("run_shell_command", {"command": command, **options})

    def write(self, name, content):
        return Call("write_file", {"file_path": name, "content": content})

    def edit(self, name, old, new):
        change = {"instruction": "edit", "old_string": old, "new_string": new}
        return Call("replace", {"file_path": name, **change})

    def read(self, name):
        return Call("read_file", {"file_path": name})

    def search(self, pattern):
        return Call("grep_search", {"pattern": pattern})

    def mcp(self, name, fail=False):
        return Call("mcp_demo_fetch", {"path": str(self.box.project / name), "fail": fail})

    def resource(self, uri):
        return Call("read_mcp_resource", {"uri": uri})

    def background(self, command):
        return self.shell(command, is_background=True)

    def poll(self, started):
        return Call("read_background_output", {"pid": int(re.search(r"PID: (\d+)", started)[1])})

    def delegate(self):
        return {"delegate": Call("invoke_agent", {"agent_name": "generalist", "prompt": SUBTASK})}
