"""What Gemini CLI wraps around the result of a tool."""

from __future__ import annotations

from secretgate.hosts.framing import Framed

_OPEN, _CLOSE = "<untrusted_context>\n", "\n</untrusted_context>"
_OUTPUT = "Output: "
_FILES_START, _FILES_END = "\n--- Content from referenced files ---\n", "\n--- End of content ---"
_FILE_START = "\nContent from @"
# The lines that may follow a command's output, last first. Each gives numbers.
_STATUS_LINES = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")


def framed(text: str, is_shell: bool) -> Framed:
    start = len(_OPEN) if text.startswith(_OPEN) else 0
    end = len(text) - len(_CLOSE) * text.endswith(_CLOSE, start)
    if is_shell and text.startswith(_OUTPUT, start):
        start += len(_OUTPUT)
        for label in _STATUS_LINES:
            line = text.rfind("\n", max(start, end - 100), end)
            name, _, numbers = text[line + 1 : end].partition(": ") if line >= 0 else ("", "", "")
            if name == label and all(n.isdigit() and len(n) < 8 for n in numbers.split(", ")):
                end = line
    return Framed(text[start:end], text[:start], text[end:]).split_at((_CLOSE, _OPEN))


def split_prompt(prompt: str) -> tuple[str, list[tuple[str, str]]]:
    """What the user typed, and the name and text of each file that an @ brought in."""
    typed, _, rest = prompt.partition(_FILES_START)
    first, *others = f"\n{rest}".removesuffix(_FILES_END).split(_FILE_START)
    inlined = [("", first)]
    for other in others:
        name, _, text = other.partition(":\n")
        inlined += ("", name), (name, text)  # nothing goes unchecked
    return typed, [(name, text) for name, text in inlined if text.strip()]
