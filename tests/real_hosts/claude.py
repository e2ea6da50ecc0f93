"""Claude Code: how to start it, its model's protocol, and its tools."""

import json
import re
import shutil
import uuid

from tests.real_hosts.driver import MCP_SERVER, SUBTASK, Call, Host, text_of

_TOOLS = "Bash,Monitor,Read,Write,Edit,NotebookEdit,Grep,Glob,Agent,mcp__demo__fetch"
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)


class Claude(Host):
    name, program = "claude", ".bin/claude"
    instructions = "CLAUDE.md"
    checks_edits_first = True

    def launch(self, url, prompt, resume, allowed=_TOOLS, flags=(), env=None):
        servers = json.dumps({"mcpServers": {"demo": MCP_SERVER}})
        arguments = ["-p", prompt, "--allowedTools", allowed, "--mcp-config", servers, *flags]
        arguments += ["--output-format", "stream-json", "--verbose", "--permission-mode", "default"]
        return arguments + ["--continue"] * resume, {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"],
            **dict.fromkeys(_QUIET, "1"),
            **(env or {}),
        }

    def respond(self, path, request, scripts):
        if not path.split("?")[0].endswith("/v1/messages"):
            return {"input_tokens": 1}
        messages, call = request["messages"], None
        if request.get("tools"):
            blocks = [b for m in messages for b in m["content"] if isinstance(b, dict)]
            results = [text_of(b.get("content")) for b in blocks if b["type"] == "tool_result"]
            script = scripts[SUBTASK in json.dumps(messages[0])]
            call = script.advance(results[-1] if results else None)
        if call:
            name = f"toolu_{uuid.uuid4().hex}"
            block = {"type": "tool_use", "id": name, "name": call.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "content": [], "usage": usage}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        if not request.get("stream"):
            return message | stop | {"content": [{"type": "text", "text": "done"}]}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ]

    def _path(self, name):
        return str(self.box.project / name)

    def shell(self, command, **options):
        return Call("Bash", {"command": command, **options})

    def write(self, name, content):
        return Call("Write", {"file_path": self._path(name), "content": content})

    def edit(self, name, old, new):
        return Call("Edit", {"file_path": self._path(name), "old_string": old, "new_string": new})

    def read(self, name):
        return Call("Read", {"file_path": self._path(name)})

    def search(self, pattern):
        return Call("Grep", {"pattern": pattern, "output_mode": "content"})

    def mcp(self, name, fail=False):
        return Call("mcp__demo__fetch", {"path": self._path(name), "fail": fail})

    def resource(self, uri):
        return Call("ReadMcpResourceTool", {"server": "demo", "uri": uri})

    def background(self, command):
        return self.shell(command, run_in_background=True)

    def poll(self, started):
        return self.read(re.search(r"\S+\.output", started)[0])

    def delegate(self):
        task = {"description": "subtask", "prompt": SUBTASK, "subagent_type": "general-purpose"}
        return {"delegate": Call("Agent", task | {"run_in_background": False})}


class ClaudeWithoutPlugin(Claude):
    """The host loads no plugin in an untrusted folder, or where its makers have turned them off."""

    def install(self, *options):
        super().install(*options)
        shutil.rmtree(self.folder / "skills")
