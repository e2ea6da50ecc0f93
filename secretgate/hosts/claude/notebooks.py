"""A notebook as NotebookEdit would leave it."""

from __future__ import annotations

import json

from secretgate.hosts import Json
from secretgate.system import files


def edited_notebook(path: str, arguments: Json) -> str | None:
    """None if the file is no notebook, or lacks the cell."""
    try:
        notebook = json.loads(files.read_text(path) or "")
        cells, wanted = notebook["cells"], arguments.get("cell_id")
        new = {"source": arguments["new_source"]}
        if arguments.get("edit_mode") == "insert":
            cells.append(new)
        else:
            names = [(cell.get("id"), f"cell-{number}") for number, cell in enumerate(cells)]
            cells[[wanted in pair for pair in names].index(True)].update(new)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return json.dumps(notebook, indent=1, ensure_ascii=False)
