import itertools
import json
import re
import tomllib

import pytest
import regex

from secretgate.rules.config import Config
from secretgate.rules.config_editor import extended
from secretgate.rules.globs import Globs
from secretgate.scan.gitleaks import re2
from secretgate.system.locations import Locations
from tests.scan.helpers import commit, found, private_key, scan
from tests.support import fake, github_token

ACME = """[[rules]]
id = "acme"
description = "Acme's key"
regex = '''(?i)(acme|apex)_id\\s*=\\s*"([a-f0-9]{24})"'''
"""


def line(seed=0):
    return f"value = '{github_token(seed)}'\n"


def adopt(box, *args):
    done = box.run("baseline", "--import", *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_custom_rule_finds_and_masks_the_value(box):
    box.write(".gitleaks.toml", ACME)
    value = fake("{hex:24}")
    box.write("a.txt", f'ACME_ID = "{value}"\n')
    assert ".gitleaks.toml is not in use" in box.run("scan").stderr
    assert "Not carried" not in adopt(box)
    done = box.run("scan")
    assert 'ACME_ID = "[REDACTED:acme:' in done.stdout and done.stderr == ""
    assert box.run("rules", "check").returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_users_config_is_kept_and_a_second_import_changes_nothing(box, encoding, newline):
    own = ["# Ours", 'ignore_paths = ["old/", "!docs/live.md"]  # why', "[[rules]] # note"]
    own += ['id = "own"', 'prefixes = ["own_"]', "pattern = 'own_\\d{9}'"]
    config = box.write(".secretgate.toml", newline.join(own).encode(encoding))
    theirs = "[extend]\ndisabledRules = ['jwt']\n[allowlist]\npaths = ['^docs/']\n" + ACME
    box.write(".gitleaks.toml", theirs.replace("\n", newline).encode(encoding))
    for name in ("docs/a.md", "docs/live.md", "old/a.md"):
        box.write(name, line())
    adopt(box)
    saved = config.read_bytes()
    text = saved.decode(encoding)
    assert all(part in text for part in ("# Ours", "# why", newline.join(own[2:])))
    assert text.count("\n") == text.count(newline)
    assert [rule["id"] for rule in tomllib.loads(text)["rules"]] == ["own", "acme"]
    assert tomllib.loads(text)["disabled_rules"] == ["jwt"]
    assert found(box) == [("docs/live.md", 1)]
    adopt(box)
    assert config.read_bytes() == saved


def test_any_text_stays_text_in_the_config():
    for value in ("a'b\\", "'''\\", 'x"\n[y]', "\x7f\\\x1b", "\U0001f511\\'"):
        table = tomllib.loads(extended("f", "", [], {"ignore_paths": [value]}, [{"id": value}]))
        assert table == {"ignore_paths": [value], "rules": [{"id": value}]}


def test_allowlists_excuse_todays_values_and_say_so(box):
    stopword = github_token(1)[8:20]
    box.write(
        ".gitleaks.toml",
        f"[[allowlists]]\nstopwords = ['{stopword.upper()}']\n"
        "[[allowlists]]\nregexTarget = 'line'\ncondition = 'AND'\n"
        "regexes = ['^demo']\npaths = ['\\.md$']\n"
        "[[allowlists]]\ntargetRules = ['slack-bot-token']\npaths = ['\\.py$']\n",
    )
    box.write("a.md", f"{line(1)}demo {line(2)}{line(3)}")
    box.write("a.py", f"demo {line(2)}password = '{fake('{alnum:20}')}'\n")
    said = adopt(box)
    assert "allowlist #1: no setting" in said and stopword.lower() not in said.lower()
    assert found(box) == [("a.md", 3), ("a.py", 1), ("a.py", 2)]


def test_ignored_lines_and_commits_are_bound_to_their_values(box):
    box.git("init", "-q")
    first = commit(box, {"gone.py": line(0), "a.py": line(1) + line(2), "k.pem": private_key()})
    second = commit(box, {"gone.py": "", "b.py": line(3)})
    box.write(".gitleaks.toml", f"[allowlist]\ncommits = ['{second}', '{'e' * 40}']\n")
    rows = [f"{first}:gone.py:github-pat:1", "# note", "a.py:github-pat:1", "k.pem:private-key:1"]
    rows += ["a.py:aws-access-token:2", "a.py:github-pat:9", f"{'e' * 40}:a.py:jwt:1", "what"]
    box.write(".gitleaksignore", "\r\n".join(rows))
    said = adopt(box)
    assert "3 of 7" in said and "1 commit that this clone lacks" in said
    assert all(f".gitleaksignore, line {number}:" in said for number in (5, 6, 7, 8))
    assert found(box) == found(box, "--history") == [("a.py", 2)]
    box.write("a.py", line(4) + line(1))
    assert found(box) == [("a.py", 1)]


def test_an_extended_file_is_read_and_overridden(box):
    box.write("base.toml", ACME + ACME.replace('"acme"', '"other"'))
    own = "[[Rules]]\nID = 'acme'\nDescription = 'Newer'\n"
    box.write("ci/leaks.toml", "[extend]\npath = 'base.toml'\ndisabledRules = ['other']\n" + own)
    adopt(box, "ci/leaks.toml")
    [rule] = tomllib.loads((box.project / ".secretgate.toml").read_text())["rules"]
    assert (rule["id"], rule["description"]) == ("acme", "Newer")


@pytest.mark.parametrize(
    "rule",
    [
        "regex = '^.*$'\npath = 'cassettes'",
        "regex = '[a-z]{32}'",
        "regex = 'ab(c'",
        "regex = '(?U)abc+'",
        "regex = 'abc+'\nsecretGroup = 2",
        "regex = 'abc+'\n[[rules.required]]\nid = 'x'",
        "entropy = 4.0",
        "regexp = 'abc+'",
    ],
)
def test_a_rule_that_cannot_be_carried_over_is_named(box, rule):
    box.write(".gitleaks.toml", f"[[rules]]\nid = 'odd'\n{rule}\n")
    assert "rule odd: left out: " in adopt(box)
    assert scan(box)[0] == 0


@pytest.mark.parametrize("text", ["rules = 3", "[allowlist]\npaths = [1]", "not toml"])
def test_a_broken_file_changes_nothing(box, text):
    box.write(".gitleaks.toml", text)
    done = box.run("baseline", "--import")
    assert done.returncode == 2 and ".gitleaks.toml" in done.stderr
    assert [path.name for path in box.project.iterdir()] == [".gitleaks.toml"]


@pytest.mark.parametrize(
    ("source", "matches", "differs"),
    [
        (r"\${d}x{,2}", "${d}x{,2}", "$xx"),
        (r"\Q.*\E\x{41}[\x{42}]", ".*AB", "aAB"),
        (r"a$", "a", "a\n"),
        (r"x(?i)y(?<n>[[:digit:])]+)", "xY1)", "XY1"),
    ],
)
def test_patterns_keep_their_meaning(source, matches, differs):
    pattern = regex.compile(re2.to_pattern(re2.parse(source)), regex.ASCII)
    assert pattern.search(matches) and not pattern.search(differs)


@pytest.mark.parametrize(
    "source",
    [
        *(r"test", r"^test/", r"(^|/)test/.*\.md$", r"(.*?)(md|js)$", r"\.md$", r"^a/.*/b\.js$"),
        *(r"(?i)^A/[^/]+\.md$", r"(^|/)(tests?|a)/", r"a.*b", r"^(?:a|latest)/.+", r"/a/", r"^$"),
        *(r"(\.md|test)$", r"(^|/)tests$", r"^a$"),
    ],
)
def test_globs_match_the_same_paths(source):
    folders, names = ("a/", "test/", "tests/", "latest/"), ("b.js", "x.md", "test.py")
    above = ["".join(x) for depth in range(4) for x in itertools.product(folders, repeat=depth)]
    locations = Locations()
    globs = Globs(re2.to_globs(source) or [], locations)
    for path in map("".join, itertools.product(above, names)):
        assert globs.match(f"{locations.root}/{path}") == bool(re.search(source, path)), path


def test_an_ending_excuses_files_and_not_the_folders_that_end_so(box):
    box.write(".gitleaks.toml", "[allowlist]\npaths = ['^vendor/', '(.*?)(bin|socket)$']\n")
    for name in ("bin/deploy.sh", "websocket/app.js", "firmware.bin", "vendor/bin/run.sh"):
        box.write(name, github_token())
    assert box.run("baseline", "--import").returncode == 0
    report = json.loads(box.run("scan", "--format", "json").stdout)
    assert {found["path"] for found in report["findings"]} == {"bin/deploy.sh", "websocket/app.js"}
    locations = Locations()
    assert Globs(Config.load().ignore_paths, locations).match(f"{locations.root}/vendor/bin/run.sh")
