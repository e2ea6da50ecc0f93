"""Walks a command's syntax tree, and notes what each program would be given and would write.

Every branch counts as taken. The output of a program that we do not model is a stand-in that
names its step, so `origins` can tell later where a piece of text came from.
"""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from secretgate.shell.effects import apply_effects
from secretgate.shell.git_aliases import alias_command
from secretgate.shell.git_call import working_folder
from secretgate.shell.heredocs import HereDocument
from secretgate.shell.inline import read_inline_code
from secretgate.shell.inputs import files_read
from secretgate.shell.lexer import TooComplex
from secretgate.shell.loops import may_change_or_send
from secretgate.shell.options import Options
from secretgate.shell.printers import output_of
from secretgate.shell.programs import GIT_COMMANDS
from secretgate.shell.respelling import HERE_STRING
from secretgate.shell.step import Step, join_pipeline, origins
from secretgate.shell.streams import Streams
from secretgate.shell.syntax import Source, list_items
from secretgate.shell.wildcards import expand_globs
from secretgate.shell.words import BREAK, Words, unknown
from secretgate.system.limits import Deadline
from secretgate.system.virtual_disk import UNKNOWN, VirtualDisk

MAX_DEPTH = 50
MAX_NODES = 250_000
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE")
_BRANCHING = ("if_statement", "while_statement", "case_statement", "c_style_for_statement")


class Script:
    """`name` is that of the file that holds the command, if one does.

    Without `asks_git`, git's aliases and the files that git changes are not followed.
    """

    def __init__(
        self,
        command: str,
        cwd: str,
        home: str,
        *,
        name: str = "",
        stdin: str = "",
        asks_git: bool = True,
    ) -> None:
        self.deadline = Deadline()
        self.steps: list[Step] = []
        self.disk = VirtualDisk()
        self.texts: dict[str, None] = {}  # each piece of text that the command builds
        self.literals: list[str] = []  # the strings in code that is given to an interpreter
        self.converted: list[tuple[str, str]] = []  # a filter's input and output
        self.fork_bomb = False
        self.parsed = True
        self._cwd = cwd
        self._words = Words({"HOME": home, "PWD": cwd}, self._substitute)
        self._words.variables |= {"0": name, "BASH_SOURCE": name} if name else {}
        self._functions: dict[str, tuple[Node, Source]] = {}
        self._calling: list[str] = []
        self._pushed: list[str] = []  # the folders that `popd` returns to
        self._piped_from: set[str] = set()  # the real files behind the input of this stage
        self._depth = self._nodes = 0
        self._asks_git = asks_git
        self._is_conditional = False
        self._required: Step | None = None  # what runs now runs only once this has succeeded
        self._deciding: Step | None = None  # it succeeded if the last statement did
        self.output = self._run_text(command, stdin)
        self.texts[self.output] = None

    def origins(self, text: str) -> list[Step]:
        return origins(text, self.steps)

    def _run_text(self, text: str, stdin: str) -> str:
        source = self._parse(text)
        return self._run(source.root, source, stdin)

    def _parse(self, text: str) -> Source:
        source = Source(self._words.spend(text))
        self.parsed = self.parsed and not source.root.has_error
        return source

    def _substitute(self, node: Node, source: Source) -> str:
        """`$(...)` gives its output, and `<(...)` the name of a file that holds it."""
        children = node.named_children
        if len(children) == 1 and children[0].type == "file_redirect":  # $(<file)
            return self._streams(children, source, "").stdin
        cwd, first = self._cwd, len(self.steps)
        output = self._run_all(children, source, "")
        self._hide_output(first)
        self._cwd = self._words.variables["PWD"] = cwd
        if node.type == "command_substitution":
            return output
        name = f"/dev/fd/pipe{len(self.steps)}"
        self.disk.pipes[name] = output
        return name

    def _hide_output(self, first: int) -> None:
        for step in self.steps[first:]:
            step.is_shown = False

    def _run_all(self, nodes: Sequence[Node], source: Source, stdin: str) -> str:
        return self._words.spend("".join([self._run(node, source, stdin) for node in nodes]))

    def _run(self, node: Node, source: Source, stdin: str, redirects: Sequence[Node] = ()) -> str:
        """A statement's output, as far as it can be known."""
        self._depth += 1
        self._nodes += 1 + len(redirects)
        if self._depth > MAX_DEPTH or self._nodes > MAX_NODES:
            raise TooComplex
        self.deadline.check()
        children = node.named_children
        if node.type == "redirected_statement" and node.child_by_field_name("body"):
            output = self._run(children[0], source, stdin, [*children[1:], *redirects])
        elif node.type == "list":  # the grammar hangs the last command's redirects on the whole
            output = self._run_list(node, source, stdin, redirects)
        elif node.type == "pipeline":
            output, stages, outer = stdin, [], self._piped_from
            for stage in children:
                start = len(self.steps)
                output = self._run(
                    stage, source, output, redirects if stage == children[-1] else ()
                )
                self.texts[output] = None
                stages.append(self.steps[start:])
                self._piped_from = self._made_from(stages[-1])
            self._piped_from, self._deciding = outer, None
            join_pipeline(stages)
        else:
            start = len(self.steps)
            own = [child for child in children if child.type == "file_redirect"]
            streams = self._streams([*own, *redirects], source, stdin)
            was_conditional = self._is_conditional
            self._is_conditional |= node.type in _BRANCHING
            output = self._run_plain(node, source, streams)
            self._is_conditional = was_conditional
            self._deciding = self._deciding if node.type == "command" else None
            output = self._deliver(output, streams, start)
            if streams.takes_stdout():
                self._hide_output(start)
        self._depth -= 1
        return output

    def _run_list(self, node: Node, source: Source, stdin: str, redirects: Sequence[Node]) -> str:
        """`a && b || c`."""
        items, outputs = list_items(node), []
        outer, was_conditional = self._required, self._is_conditional
        for operator, item in items:
            self._is_conditional |= bool(operator)
            if operator:
                self._required = outer if operator == "||" else self._deciding or self._required
            outputs.append(
                self._run(item, source, stdin, redirects if item is items[-1][1] else ())
            )
            if operator == "||":  # it may have been skipped
                self._deciding = None
        self._deciding = self._deciding or self._required
        self._required, self._is_conditional = outer, was_conditional
        return self._words.spend("".join(outputs))

    def _run_plain(self, node: Node, source: Source, streams: Streams) -> str:
        kind, words = node.type, self._words
        children = [child for child in node.named_children if child.type != "file_redirect"]
        if kind == "command":
            return self._command(children, source, streams)
        if kind == "variable_assignment":
            self._assign(node, source)
        elif kind == "function_definition":
            self._define(source.text(children[0]), children[-1], source)
        elif kind == "for_statement":
            return self._loop(node, source, streams.stdin)
        elif kind == "while_statement" and children:
            return self._while(children, source, streams.stdin)
        elif kind in ("command_substitution", "process_substitution"):
            self._substitute(node, source)
        else:
            cwd = self._cwd
            output = self._run_all(children, source, streams.stdin)
            if kind == "subshell":
                self._cwd = words.variables["PWD"] = cwd
            return output
        return ""

    def _command(self, children: list[Node], source: Source, streams: Streams) -> str:
        variables = self._words.variables
        exported = {name: variables[name] for name in _GIT_VARIABLES if name in variables}
        self._run_all([c for c in children if c.type == "variable_assignment"], source, "")
        nodes = [child for child in children if child.type != "variable_assignment"]
        fields = [field for child in nodes for field in self._words.fields(child, source)]
        number = len(self.steps)
        output = self._call(fields + streams.extra_words, streams)
        self._deciding = self.steps[number]
        for name in _GIT_VARIABLES:  # one that stands before a command is for that alone
            variables.pop(name, None)
        variables.update(exported)
        return output

    def _assign(self, node: Node, source: Source) -> None:
        target, given = node.named_children[0], node.child_by_field_name("value")
        name, variables = source.text(target).partition("[")[0], self._words.variables
        value = self._words.value(given, source) if given else ""
        if target.type == "subscript" or any(child.type == "+=" for child in node.children):
            is_item = target.type == "subscript" or (given and given.type == "array")
            value = variables.get(name, "") + BREAK * bool(is_item and name in variables) + value
        variables[name] = self._words.spend(value)
        self.texts[f"{name}={quoted(value)}"] = None

    def _define(self, name: str, body: Node, source: Source) -> None:
        self._functions[name] = body, source
        first = len(self.steps)
        self._is_conditional = True
        self._call_function(name, None, "")  # it may be called in ways that we cannot follow
        calls = sum(step.words[:1] == [name] for step in self.steps[first:])
        text = source.text(body).replace("&&", "").replace(">&", "")
        self.fork_bomb |= calls > 1 and "&" in text and calls == len(self.steps) - first

    def _call_function(self, name: str, args: list[str] | None, stdin: str) -> str:
        if name in self._calling:
            return unknown("output")
        self._calling.append(name)
        if args is None:
            saved, cwd = dict(self._words.variables), self._cwd
            output = self._run(*self._functions[name], stdin)
            self._words.variables, self._cwd = saved, cwd
        else:
            self._set_arguments(args)
            output = self._run(*self._functions[name], stdin)
            self._set_arguments(None)
        self._calling.pop()
        return output

    def _set_arguments(self, args: list[str] | None) -> None:
        variables = self._words.variables
        for name in [name for name in variables if name.isdecimal() and name != "0"]:
            del variables[name]
        for name in "@*":
            variables.pop(name, None)
        if args is not None:
            variables.update({str(number): arg for number, arg in enumerate(args, 1)})
            variables["@"] = variables["*"] = BREAK.join(args)

    def _loop(self, node: Node, source: Source, stdin: str) -> str:
        items = node.children_by_field_name("value")
        values = [field for item in items for field in self._words.fields(item, source)]
        name, body, outputs = source.text(node.named_children[0]), node.named_children[-1], []
        if may_change_or_send(source.text(body), self._functions):  # else any name will do
            values = [v for value in values for v in expand_globs([value], self._cwd) or [value]]
        for value in values or [unknown(name)]:
            is_glob = "*" in value and not value.startswith(("/", self._cwd))
            self._words.variables[name] = unknown(name) if is_glob else value
            outputs.append(self._run(body, source, stdin))
        return "".join(outputs)

    def _while(self, children: list[Node], source: Source, stdin: str) -> str:
        """`while read` takes a turn for each line."""
        reads = "read" in source.text(children[0]).split()
        matters = reads and may_change_or_send(source.text(children[-1]), self._functions)
        lines = stdin.splitlines(keepends=True) if matters and UNKNOWN not in stdin else []
        return "".join([self._run_all(children, source, line) for line in lines or [stdin]])

    def _streams(self, redirects: Sequence[Node], source: Source, stdin: str) -> Streams:
        streams, words = Streams(stdin), self._words
        for node in redirects:
            if targets := node.children_by_field_name("destination"):
                streams.extra_words += [f for t in targets[1:] for f in words.fields(t, source)]
                name = words.value(targets[0], source)
                operator = source.between(node.start_byte, targets[0].start_byte).strip()
                if operator == HERE_STRING:
                    streams.stdin = name + "\n"
                elif name in source.documents:
                    streams.stdin = self._document(source.documents[name])
                else:
                    streams.redirect(operator, name, self.disk, self._cwd)
        self.texts[streams.stdin] = None
        return streams

    def _document(self, document: HereDocument) -> str:
        if not document.expands:
            return document.text
        source = self._parse(f"x={document.text}")
        node = source.root.named_children[0].child_by_field_name("value")
        return self._words.value(node, source) if node else document.text

    def _deliver(self, output: str, streams: Streams, first: int) -> str:
        """What is left of `output` once the redirects have taken theirs."""
        made_from = self._made_from(self.steps[first:]) if streams.takes_stdout() else set()
        streams.write(output, made_from, self.disk, self._cwd)
        if streams.opens_socket():
            self.steps.append(Step(["nc"], self._cwd, output))
        if not streams.takes_stdout():
            return output
        self.texts[output] = None
        return ""

    def _made_from(self, steps: list[Step]) -> set[str]:
        """The real files that the output of these steps may come from."""
        origins: set[str] = set()
        for step in steps:
            if step.traits.prints not in ("echo", "printf", "nothing"):
                origins |= step.stdin_made_from | self.disk.real_origins(files_read(step), step.cwd)
        return origins

    def _call(self, fields: list[str], streams: Streams) -> str:
        step = Step(fields, self._cwd, streams.stdin)
        step.stdin_file = streams.stdin_file
        step.stdin_made_from = self._piped_from
        step.stand_in = unknown(f"step{len(self.steps)}") + "\n"
        step.number, step.requires = len(self.steps), self._required
        step.is_conditional = self._is_conditional
        self.steps.append(step)
        self.disk.steps = len(self.steps)
        variables = self._words.variables
        variables.update(step.assignments)
        if step.program == "git":
            step.cwd = working_folder(step, self.steps)
            step.assignments = {name: variables.get(name, "") for name in _GIT_VARIABLES}
            step.files = self.disk.snapshot() if step.sends or "add" in step.args else {}
        self.texts[" ".join(map(quoted, fields))] = None
        if fields and fields[0] in self._functions:
            step.is_followed = True
            return self._call_function(fields[0], fields[1:], step.stdin)
        output = self._builtin(step)
        step.is_followed = output is not None
        if output is None:
            output = output_of(step, self.disk, self.converted)
            if step.writes and (self._asks_git or step.program != "git"):
                apply_effects(step, self.disk, self.steps[step.number - 1] if step.number else None)
            if step.traits.runs == "code":
                self.literals += read_inline_code(step, self.disk)
        return step.stand_in if output is None else self._words.spend(output)

    def _builtin(self, step: Step) -> str | None:
        """Commands that change the shell itself, or start another."""
        program, args, variables = step.program, step.args, self._words.variables
        if program in ("cd", "pushd", "popd"):
            self._change_folder(step)
        elif program == "read":
            names = Options(args, "-p -d -t -n -u").operands
            line = step.stdin.partition("\n")[0]
            fields = [] if UNKNOWN in line else line.split(None, len(names) - 1)
            variables.update({name: unknown(name) for name in names})
            variables.update(
                zip(names, [line] if line and len(names) == 1 else fields, strict=False)
            )
        elif program == "printf" and args[:1] == ["-v"] and len(args) > 2:
            value = output_of(Step([program, *args[2:]], step.cwd), self.disk, []) or ""
            variables[args[1]], self.texts[value] = value, None
        elif program == "set" and args[:1] == ["--"]:
            self._set_arguments(args[1:])
        elif program in ("eval", "trap"):
            return self._run_text(" ".join(args if program == "eval" else args[:1]), step.stdin)
        elif step.traits.runs == "shell":
            return self._nested_shell(step)
        elif step.sends == "git" and self._asks_git:
            return self._git_alias(step)
        else:
            return None
        return ""

    def _change_folder(self, step: Step) -> None:
        variables = self._words.variables
        folder = step.next_folder(variables["HOME"])
        if step.program == "pushd":
            self._pushed.append(self._cwd)
        elif step.program == "popd" and self._pushed:
            folder = self._pushed.pop()
        elif step.args == ["-"]:
            folder = variables.get("OLDPWD", folder)
        variables["OLDPWD"] = self._cwd
        self._cwd = variables["PWD"] = folder

    def _git_alias(self, step: Step) -> str | None:
        verb = "".join(step.options.operands[:1])
        if verb in GIT_COMMANDS.split() or f"git {verb}" in self._calling:
            return None
        if not (command := alias_command(step, self.steps[:-1])):
            return None
        self._calling.append(f"git {verb}")
        output = self._run_text(command, step.stdin)
        self._calling.pop()
        return output

    def _nested_shell(self, step: Step) -> str | None:
        options, stdin, cwd = step.options, step.stdin, self._cwd
        operands = options.operands[step.program == "su" and len(options.operands) > 1 :]
        if options.has("-c") and operands:
            text: str | None = operands[0]
            self._set_arguments(operands[2:])
            self._words.variables.update(zip("0", operands[1:], strict=False))
        elif options.has("-s") or operands[:1] in ([], ["-"], ["/dev/stdin"]):
            text, stdin = stdin, ""
            if text in self.disk.sources.values():
                return None
        else:
            text = self.disk.written(operands[0], cwd)
        if not text:
            return None
        output = self._run_text(text, stdin)
        if step.program not in ("source", "."):
            self._cwd = self._words.variables["PWD"] = cwd
        return output


def quoted(word: str) -> str:
    """A word as a person would type it, so that the engine sees where a value ends."""
    word = word.replace(BREAK, " ")
    if word and not any(sign in word for sign in " \t\n;&|"):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'
