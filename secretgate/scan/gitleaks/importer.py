"""`baseline --import` for gitleaks' files: works out the new config and entries, then saves."""

from __future__ import annotations

from secretgate.rules import compiler, config_editor, schema
from secretgate.rules.config import config_texts
from secretgate.rules.schema import Table
from secretgate.scan.baseline_writer import Entry
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.git_sources import History
from secretgate.scan.gitleaks import CONFIG_FILE, IGNORE_FILE, import_comment
from secretgate.scan.gitleaks.accepted import Accepted
from secretgate.scan.gitleaks.config import GitleaksConfig
from secretgate.scan.report import counted
from secretgate.scan.run import scan
from secretgate.scan.scan_results import ScanResults
from secretgate.scan.scan_source import ScanSource
from secretgate.scan.tree import Tree
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.atomic_write import write_atomic
from secretgate.system.git import Git, GitError
from secretgate.system.locations import PROJECT_CONFIG, Locations

_MOST_LINE_NUMBERS = 20


class GitleaksImport:
    """Either file's name may be empty. With `history`, allowlists also reach past commits."""

    def __init__(
        self,
        locations: Locations,
        config_file: str,
        ignore_file: str,
        problems: ScanResults,
        history: bool = False,
    ) -> None:
        self.summary: list[str] = []
        self._locations, self._problems = locations, problems
        self._saved = files.read_bytes(locations.project_config) or b""
        self._text = files.decode(self._saved)
        self._imported: dict[str, str] = {}
        self._caveats: list[str] = []
        builtin_ids = {rule["id"] for rule in compiler.builtin_rules(locations)}
        theirs = config_file and GitleaksConfig(config_file, locations.root, builtin_ids)
        if ignore_file:
            self._extend_config(IGNORE_FILE, {}, [])
        if theirs:
            self._take_config(theirs, paths.name(config_file))
        text = self._text.removeprefix("\ufeff")
        texts = config_texts(locations) | {locations.project_config: text}
        self._scanner = FileScanner(locations, texts=texts)
        self._caveats += self._scanner.config.ignored
        accepted = Accepted(self._scanner, self._imported, problems)
        if theirs:
            self._take_allowlists(theirs, accepted, history)
        if ignore_file:
            self._take_ignore_file(ignore_file, accepted)
        self.entries: dict[str, Entry] = accepted.entries
        if self._caveats:
            self.summary.append("Not carried over, or only in part:")
            self.summary += [
                printable(schema.located(" ", line).replace(":", "", 1)) for line in self._caveats
            ]

    def save_config(self) -> None:
        data = files.encode(self._text, files.encoding_of(self._saved))
        try:
            if data != self._saved:
                write_atomic(self._locations.project_config, data, 0o644)
        except OSError as error:
            raise SecretgateError(f"{PROJECT_CONFIG} is unchanged: {error.strerror}") from None

    def _extend_config(self, file: str, settings: dict[str, list[str]], rules: list[Table]) -> None:
        path, comments = self._locations.project_config, [import_comment(file)]
        self._text = config_editor.extended(path, self._text, comments, settings, rules)

    def _take_config(self, theirs: GitleaksConfig, name: str) -> None:
        tables = compiler.checked_tables(self._locations, config_texts(self._locations)).values()
        existing = {rule["id"]: rule for table in tables for rule in table.get("rules", [])}
        self._caveats += theirs.caveats
        self._imported = {id: rule["id"] for id, rule in theirs.rules.items()}
        new = [rule for rule in theirs.rules.values() if rule["id"] not in existing]
        self._caveats += [
            f"rule {id}: left out: your config has another rule with this id, which stays"
            for id, rule in theirs.rules.items()
            if existing.get(rule["id"], rule)["pattern"] != rule["pattern"]
        ]
        settings = {"ignore_paths": theirs.ignore_paths, "disabled_rules": theirs.disabled_rules}
        self._extend_config(CONFIG_FILE, settings, new)
        counts = [counted(len(new), "new rule")]
        counts += [f"{len(set(items)):,} in {key}" for key, items in settings.items() if items]
        self.summary.append(printable(f"From {name} into {PROJECT_CONFIG}: {', '.join(counts)}."))

    def _take_allowlists(self, theirs: GitleaksConfig, accepted: Accepted, history: bool) -> None:
        if not theirs.allowlists:
            return
        locations, excluded = self._locations, [self._scanner.config.ignore_paths]
        sources: list[ScanSource] = [Tree(locations, ScanResults(), excluded, [locations.root])]
        ranges = [[f"{commit}^!"] for commit in self._listed_commits(theirs)]
        sources += [
            History(locations, ScanResults(), excluded, [], revisions, every_copy=True)
            for revisions in ([[]] if history else ranges)
        ]
        for source in sources:
            results = scan(source, self._scanner)
            accepted.by_allowlists(theirs.allowlists, results)
            self._problems.failures += results.failures

    def _listed_commits(self, theirs: GitleaksConfig) -> list[str]:
        """Those that this clone has, with their parents. Without them all would look new."""
        git, present = Git(self._locations.root), []
        for allowlist in theirs.allowlists:
            whole = [commit for commit in allowlist.commits if _has_commit(git, commit)]
            if missing := len(allowlist.commits) - len(whole):
                lacked = counted(missing, "commit")
                self._caveats.append(f"{allowlist.name}: left out: {lacked} that this clone lacks")
            present += whole
        return list(dict.fromkeys(present))

    def _take_ignore_file(self, file: str, accepted: Accepted) -> None:
        total, left_out = accepted.by_ignore_file(file)
        name, adopted = paths.name(file), total - sum(map(len, left_out.values()))
        self.summary.append(printable(f"From {name} into the baseline: {adopted:,} of {total:,}."))
        for reason, numbers in left_out.items():
            shown = ", ".join(map(str, sorted(numbers)[:_MOST_LINE_NUMBERS]))
            if (more := len(numbers) - _MOST_LINE_NUMBERS) > 0:
                shown += f" and {more:,} more"
            self._caveats.append(f"{name}, line {shown}: left out: {reason}")


def _has_commit(git: Git, commit: str) -> bool:
    try:
        has_parent = git.text("rev-parse", f"{commit}^{{commit}}^@", "--").strip("-\n")
        return bool(has_parent) or not git.is_shallow()
    except GitError:
        return False
