"""Hosts whose model speaks the Chat Completions protocol."""

import json
import uuid

from tests.real_hosts.driver import SUBTASK, Host, text_of


class ChatHost(Host):
    used_tokens = 1  # as the model reports them; many make the host compact its history

    def respond(self, path, request, scripts):
        messages, call = request["messages"], None
        if request.get("tools"):  # titles and summaries are asked for without
            results = [text_of(item["content"]) for item in messages if item["role"] == "tool"]
            prompts = json.dumps([item for item in messages if item["role"] == "user"])
            call = scripts[SUBTASK in prompts].advance(results[-1] if results else None)
        message = {"role": "assistant", "content": None if call else "done"}
        if call:
            message["tool_calls"] = [_tool_call(call)]
        tokens = self.used_tokens if call else 1
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        head = {"id": "mock", "created": 0, "model": "mock", "usage": usage}
        choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
        if not request.get("stream"):
            return head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return [
            head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        ]


def _tool_call(call):
    head = {"index": 0, "id": f"call_{uuid.uuid4().hex[:12]}"}
    if isinstance(call.input, str):
        return head | {"type": "custom", "custom": {"name": call.name, "input": call.input}}
    function = {"name": call.name, "arguments": json.dumps(call.input)}
    return head | {"type": "function", "function": function}


def patch_text(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


class Patching:
    """For a host whose model is offered `patch` in place of the tools that write and edit."""

    def write(self, name, content):
        return self.patch(f"*** Add File: {name}", *(f"+{line}" for line in content.splitlines()))

    def edit(self, name, old, new):
        removed, added = (text.splitlines() for text in (old, new))
        lines = [f"-{line}" for line in removed] + [f"+{line}" for line in added]
        return self.patch(f"*** Update File: {name}", "@@", *lines)
