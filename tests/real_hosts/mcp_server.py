"""An MCP server with one tool, which returns a file's text as a result or as an error."""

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
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        }
    if method == "tools/list":
        return {"tools": [TOOL]}
    if method == "tools/call":
        text = Path(params["arguments"]["path"]).read_text()
        return {"content": [{"type": "text", "text": text}], "isError": params["arguments"]["fail"]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = answer(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
