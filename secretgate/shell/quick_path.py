"""Reads a plain command without the parser, and tells whether its programs need a closer look."""

from __future__ import annotations

from secretgate.rules.pattern import quick
from secretgate.shell.step import Step, is_assignment, join_pipeline

# A word is plain if the shell builds nothing from it: it is bare, or one quoted string.
_TOKEN = quick(
    r"""(?x)[ \t]*+(?:(?P<end>&&|\|\||[;\n]|&(?![>|])|\#[^\n]*+|\Z)|(?P<pipe>\|&?\s*+)
    |(?:(?P<discard>[1&]?>[ ]?/dev/null)|2>[ ]?/dev/null|[12]?>&[12]
      |(?P<option>--[\w-]++=)?(?:'(?P<single>[^']*+)'
        |"(?P<double>(?:[^"$`\\]++|\\[^"$`\\\r\n]|\$\?|\$(?="))*+)")
      |(?P<bare>(?:[^\s;&|<>(){}$`\\'"]++|\$\?|\$PATH\b|\{\})++)
    )(?=[\s;&|]|\Z))"""
)
_KEYWORDS = (
    *("if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done"),
    *("case", "esac", "function", "coproc", "!", "[", "[[", "popd"),
)


def plain_steps(command: str, cwd: str, home: str) -> list[Step] | None:
    """The steps of a command of plain words, lists and pipes. None if it takes the parser."""
    steps: list[Step] = []
    stages: list[list[Step]] = []
    words: list[str] = []
    quoted: set[str] = set()
    is_shown, position = True, 0
    while token := _TOKEN.match(command, position):
        kind, position = token.lastgroup, token.end()
        if kind == "bare":
            word = token[kind]
            if not words and (word in _KEYWORDS or "+=" in word):
                return None
            if words or not is_assignment(word):
                words.append(home + word[1:] if word == "~" or word.startswith("~/") else word)
        elif kind in ("single", "double"):
            words.append((token["option"] or "") + token[kind])
            quoted.add(words[-1])
        elif kind == "discard":
            is_shown = False
        elif kind:
            if words == ["cd", "-"]:
                return None
            if words:
                step = Step(words, cwd)
                step.quoted_words = quoted
                step.is_shown = is_shown
                steps.append(step)
                stages.append([step])
                cwd, words, quoted, is_shown = step.next_folder(home), [], set(), True
            if kind == "end":
                join_pipeline(stages)
                stages = []
                if position == len(command):
                    return steps
    return None


def needs_parser(steps: list[Step]) -> bool:
    """Whether these plain steps could put a secret together, change a file, send one or do harm."""
    return any(map(_acts, steps)) or any(
        step.is_piped_into and (earlier.traits.prints == "echo" or step.traits.runs == "code")
        for earlier, step in zip(steps, steps[1:], strict=False)  # noqa: RUF007
    )


def _acts(step: Step) -> bool:
    if step.builds or step.writes or step.sends or step.danger or step.remote_script():
        return True
    return bool(step.script_file()) or any(inner.danger for inner in step.in_container())
