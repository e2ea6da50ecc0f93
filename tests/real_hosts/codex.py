"""Codex: how to start it, its model's protocol, and its tools."""

import json
import re
import uuid

from tests.real_hosts.driver import MCP_SERVER, SUBTASK, Call, Host, text_of

DIRECT, CODE_MODE = "gpt-5.5", "gpt-6.2-sol"
_CONFIG = """\
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
sandbox_mode = "workspace-write"
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", trace_exporter = "none", metrics_exporter = "none" }}

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
enable_request_compression = false
plugins = false
remote_plugin = false
unbounded_connection_retries = false

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:9/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[mcp_servers.demo]
command = {command}
args = {args}
required = true
default_tools_approval_mode = "approve"
"""


class Codex(Host):
    name, program = "codex", ".bin/codex"
    instructions = "AGENTS.md"
    model = DIRECT

    def __init__(self, box):
        super().__init__(box)
        self.config = self.folder / "config.toml"
        self.config.write_text(_CONFIG.format(**{k: json.dumps(v) for k, v in MCP_SERVER.items()}))
        box.write(box.home / ".profile", f"PATH={self.env['PATH']}\n")  # /etc/profile resets it

    def launch(self, url, prompt, resume, trusted=True, flags=()):
        arguments = ["exec", "--skip-git-repo-check", "--model", self.model, *flags]
        arguments += ["--config", f'model_providers.mock.base_url="{url}/v1"']
        arguments += ["--dangerously-bypass-hook-trust"] * trusted + ["resume", "--last"] * resume
        return [*arguments, prompt], {"MOCK_API_KEY": "dummy"}

    def respond(self, path, request, scripts):
        items = request.get("input", [])
        results = [text_of(item["output"]) for item in items if "output" in item]
        messages = [item for item in items if "call_id" not in item]
        call = scripts[SUBTASK in json.dumps(messages)].advance(results[-1] if results else None)
        if call:
            item = self._item(call) | {"call_id": f"call_{uuid.uuid4().hex}"}
        else:
            done = [{"type": "output_text", "text": "done"}]
            item = {"type": "message", "role": "assistant", "content": done}
        response = {"id": f"resp_{uuid.uuid4().hex}"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]

    def _item(self, call):
        item = {"name": call.name, "namespace": call.namespace}
        if call.name == "tool_search":
            return {"type": "tool_search_call", "execution": "client", "arguments": call.input}
        if isinstance(call.input, str):
            return item | {"type": "custom_tool_call", "input": call.input}
        return item | {"type": "function_call", "arguments": json.dumps(call.input)}

    def tool(self, name, arguments, namespace=None):
        return Call(name, arguments, namespace)

    def shell(self, command, **options):
        return self.tool("exec_command", {"cmd": command, **options})

    def patch(self, *lines):
        return self.tool("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"]))

    def write(self, name, content):
        return self.patch(f"*** Add File: {name}", *(f"+{line}" for line in content.splitlines()))

    def edit(self, name, old, new):
        removed, added = (text.splitlines() for text in (old, new))
        lines = [f"-{line}" for line in removed] + [f"+{line}" for line in added]
        return self.patch(f"*** Update File: {name}", "@@", *lines)

    def read(self, name):
        return self.shell(f"cat {name}")

    def search(self, pattern):
        return self.shell(f"grep -rn {pattern} --include=*.txt .")

    def mcp(self, name, fail=False):
        return self.tool("fetch", {"path": str(self.box.project / name), "fail": fail}, "mcp__demo")

    def resource(self, uri):
        return self.tool("read_mcp_resource", {"server": "demo", "uri": uri})

    def background(self, command):
        return self.shell(command, yield_time_ms=250)

    def poll(self, started):
        session = int(re.search(r"session.ID\W+(\d+)", started, re.IGNORECASE)[1])
        return self.tool("write_stdin", {"session_id": session, "yield_time_ms": 250})

    def delegate(self):
        def wait(results):
            targets = [json.loads(results["delegate"])["agent_id"]]
            return Call("wait_agent", {"targets": targets}, "multi_agent_v1")

        return {"delegate": Call("spawn_agent", {"message": SUBTASK}, "multi_agent_v1"), "w": wait}


class CodexCodeMode(Codex):
    """Most models do not call tools: they send a script that does."""

    model = CODE_MODE

    def tool(self, name, arguments, namespace=None):
        name = f"{namespace}__{name}" if namespace else name
        return Call("exec", f"text(await tools.{name}({json.dumps(arguments)}));")

    def delegate(self):
        task = {"task_name": "subtask", "message": SUBTASK, "fork_turns": "none"}
        start = Call("spawn_agent", task, "collaboration")
        return {"delegate": start, "w": Call("wait_agent", {}, "collaboration")}
