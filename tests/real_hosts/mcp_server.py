"""An MCP server that returns a file's text as a tool's result or error, or as a resource."""

import json
import sys
from pathlib import Path

TOOL = {
    "name": "fetch",
    "description": "Return a file's text.",
    "inputSchema": {
        "type": "object",
        "properties": {"path": {"type": "string"}, "fail": {"type": "boolean"}},
    },
}


def answer(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}, "resources": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        }
    if method == "resources/list":
        logs = Path.cwd().glob("*.log")
        return {"resources": [{"uri": path.as_uri(), "name": path.name} for path in logs]}
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method == "resources/read":
        text = Path(params["uri"].removeprefix("file://")).read_text()
        return {"contents": [{"uri": params["uri"], "text": text}]}
    if method == "tools/call":
        text = Path(params["arguments"]["path"]).read_text()
        return {"content": [{"type": "text", "text": text}], "isError": params["arguments"]["fail"]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
