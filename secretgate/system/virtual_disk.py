"""The files as they would be after a call. Nothing here touches the real ones."""

from __future__ import annotations

from secretgate.system import SecretgateError, files, paths

UNKNOWN = "__unseen}"  # ends a stand-in, such as ${NAME}, for text that only running would reveal
_APPEND_CONTEXT_BYTES = 64 << 10
_MAX_SOURCE_BYTES = 256 << 10


class Outcome:
    """What becomes of one file or folder. `after` is None if it is removed or cannot be known."""

    def __init__(self, path: str, spelled: str) -> None:
        self.path = path
        self.spelled = spelled  # as the call names it, before symlinks are followed
        self.after: str | None = None
        self.added: list[str] = []  # the text that the call itself supplies
        self.made_from: set[str] = set()  # the real files and folders that its content comes from
        self.copy_of = ""  # the real folder or large file whose content it has, unread
        self.changed_at = 0  # how many steps had started at its last change
        self.removed = False
        self.stashed = False  # it is removed or reverted, but git keeps what it held
        self.only_attributes = False
        self.only_tail = False  # `before` and `after` are just the end of a large file
        self._before: str | None = None

    @property
    def before(self) -> str:
        if self._before is None:
            self._before = files.read_text(self.path) or ""
        return self._before

    def start_from_tail(self) -> None:
        data = files.read_tail(self.path, _APPEND_CONTEXT_BYTES) or b""
        self.only_tail = len(data) == _APPEND_CONTEXT_BYTES
        self.after = self._before = files.decode(data).removeprefix("\ufeff")

    @property
    def exact(self) -> bool:
        """Whether `after` is the whole file, to the letter."""
        return self.after is not None and not self.only_tail and UNKNOWN not in self.after


class VirtualDisk:
    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.steps = 0
        self.links: dict[str, str] = {}  # symlinks that the call makes
        self.passing: list[str] = []  # text that is written, and then overwritten or removed
        self.pipes: dict[str, str] = {}  # what each `<(...)` holds
        self.sources: dict[str, str] = {}  # the real files whose text the call passes on
        self._real: dict[tuple[str, str], str] = {}  # a loop names the same files again and again

    def resolve(self, name: str, cwd: str) -> str:
        path = self._real.get((name, cwd)) or paths.absolute(name, cwd)
        self._real[name, cwd] = path
        for link, target in self.links.items():
            if paths.within(path, link):
                return paths.absolute(target + path[len(link) :])
        return path

    def snapshot(self) -> dict[str, Outcome]:
        """The outcomes so far, which later steps do not change."""
        copies = {path: Outcome(path, path) for path in self.outcomes}
        for path, copy in copies.items():
            vars(copy).update(vars(self.outcomes[path]))
        return copies

    def exists(self, name: str, cwd: str) -> bool:
        path = self.resolve(name, cwd)
        return not self.outcomes[path].removed if path in self.outcomes else paths.exists(path)

    def read(self, name: str, cwd: str, limit: int = _MAX_SOURCE_BYTES) -> str | None:
        """A file's text at this point of the call; None if it is unknown or large.

        What is made from a large file is still followed, by `made_from` and `copy_of`.
        """
        if name in self.pipes:
            return self.pipes[name]
        path = self.resolve(name, cwd)
        if path in self.outcomes and not self.outcomes[path].only_attributes:
            return self.outcomes[path].after
        try:
            text = files.read_text(path, limit)
        except (OSError, SecretgateError):
            return None
        if text is not None:
            self.sources[path] = text
        return text

    def written(self, name: str, cwd: str) -> str | None:
        """The text of a pipe, or of a file that the call itself has spelled out."""
        outcome = self.outcomes.get(self.resolve(name, cwd))
        return outcome.after if outcome and outcome.exact else self.pipes.get(name)

    def write(self, name: str, cwd: str, text: str | None, *, append: bool = False) -> Outcome:
        """Give a file new text, or with None some text that we cannot know."""
        path = self.resolve(name, cwd)
        untouched = path not in self.outcomes or self.outcomes[path].only_attributes
        outcome = self._outcome(path, name, cwd)
        if not append or text is None:
            self._discard_text(outcome)
        elif untouched:
            outcome.start_from_tail()
            outcome.made_from = {path}
        elif outcome.after is None and not outcome.removed:
            outcome.after = "${earlier" + UNKNOWN + "\n"
        outcome.added += [text] if text else []
        outcome.after = (outcome.after or "") + text if append and text is not None else text
        outcome.removed = outcome.only_attributes = False
        return outcome

    def copy(self, source: str, name: str, cwd: str) -> Outcome:
        made_from = self.real_origins([source], cwd)
        path, text = self.resolve(source, cwd), self.read(source, cwd)
        earlier = self.outcomes.get(path)
        is_real = not earlier or earlier.only_attributes or earlier.only_tail
        copy_of = earlier.copy_of if earlier and not is_real else path
        outcome = self.write(name, cwd, text)
        outcome.made_from = made_from
        if (text is None or (earlier and earlier.only_tail)) and paths.exists(copy_of):
            outcome.copy_of = copy_of
        return outcome

    def rework(self, name: str, cwd: str, text: str | None, inputs: list[str]) -> None:
        """Give a file new text that is made from the files `inputs`, as `sed -i` does."""
        made_from = self.real_origins(inputs, cwd)
        self.write(name, cwd, text).made_from = made_from

    def real_origins(self, names: list[str], cwd: str) -> set[str]:
        """The real files and folders whose content these hold at this point of the call."""
        origins: set[str] = set()
        for path in [self.resolve(name, cwd) for name in names if 0 < len(name) < 4096]:
            outcome = self.outcomes.get(path)
            if outcome and not outcome.only_attributes:
                origins |= outcome.made_from
            elif paths.exists(path):
                origins.add(path)
        return origins

    def remove(self, name: str, cwd: str) -> Outcome:
        # Removing a symlink leaves its target alone.
        folder, _, last = paths.slashed(name).rpartition("/")
        path = self.resolve(name, cwd)
        if last not in ("", ".", ".."):
            path = f"{self.resolve(folder + '/' if '/' in name else '.', cwd).rstrip('/')}/{last}"
        outcome = self._outcome(path, name, cwd)
        self._discard_text(outcome)
        outcome.after, outcome.removed, outcome.only_attributes = None, True, False
        return outcome

    def change_attributes(self, name: str, cwd: str) -> None:
        path = self.resolve(name, cwd)
        if path not in self.outcomes:
            self._outcome(path, name, cwd).only_attributes = True

    def _discard_text(self, outcome: Outcome) -> None:
        self.passing += outcome.added
        outcome.added, outcome.made_from, outcome.copy_of = [], set(), ""

    def _outcome(self, path: str, name: str, cwd: str) -> Outcome:
        if path not in self.outcomes:
            self.outcomes[path] = Outcome(path, paths.lexical(name, cwd))
        self.outcomes[path].changed_at = self.steps
        return self.outcomes[path]
