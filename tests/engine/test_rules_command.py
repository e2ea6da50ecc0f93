from tests.support import fake, github_token

RULE = """
[[rules]]
id = "acme-key"
description = "Acme key"
prefixes = ["acme_"]
pattern = 'acme_[a-f0-9]{24}'
positives = ["acme_{hex:24}"]
negatives = ["acme_{hex:8}"]
"""


def test_list_shows_built_in_own_and_disabled_rules(box):
    box.write(".secretgate.toml", 'disabled_rules = ["jwt"]' + RULE)
    rows = {line.split()[0]: line.split()[1] for line in box.run("rules").stdout.splitlines()}
    assert len(rows) > 250
    assert [rows[id] for id in ("acme-key", "password", "jwt")] == ["high", "medium", "off"]


def test_check_passes_a_sound_config(box):
    box.write(".secretgate.toml", RULE)
    result = box.run("rules", "check")
    assert (result.returncode, result.stderr) == (0, "")
    assert "Rules checked: 1" in result.stdout


def test_check_lists_every_fault_by_file_and_field(box):
    wrong = RULE.replace('["acme_"]', '["acme-"]')
    wrong += RULE.replace("acme-key", "short").replace("{24}", "{8}")
    box.write("team.toml", f"deny_word = []\n{wrong}[[rules]]\nid = 'bad'\npattern = '('\n")
    result = box.run("rules", "check", "team.toml")
    assert result.returncode == 2
    faults = [line.partition("team.toml: ")[2] for line in result.stderr.splitlines()]
    assert [": ".join(fault.split(": ")[:2]) for fault in faults] == [
        "unknown key 'deny_word'; did you mean 'deny_words'?",
        "rule bad: pattern",
        "rule bad: keywords",
        "rule acme-key: positives",
        "rule short: negatives",
    ]


def test_explain_gives_reasons_and_never_the_text(box):
    token, unflagged = github_token(), fake("{alnum:30}", seed=1)
    box.write("app.env", f"A={token}\nDB_PASSWORD=$OTHER\nNEXT_PAGE_TOKEN={unflagged}\nPORT=80\n")
    results = [box.run("rules", "explain", f"app.env:{line}") for line in range(1, 6)]
    assert [result.returncode for result in results] == [1, 0, 0, 0, 2]
    assert results[0].stdout.startswith("app.env:1:3: flagged by github-token (high)")
    assert results[1].stdout == "app.env:2:13: not flagged by password: the value is a reference\n"
    assert "the name is not that of a secret" in results[2].stdout
    assert results[3].stdout.startswith("Not flagged")
    assert not any(value[4:12] in r.stdout for value in (token, unflagged) for r in results)


def test_explain_reads_stdin(box):
    result = box.run("rules", "explain", "-", "--path", ".env", stdin=fake("DB_PASS={alnum:16}"))
    assert "-:1:9: flagged by password (medium): scores 24 of the 10 needed" in result.stdout
    assert "(password name +7, setting +4, in dotenv +1, very random +12)" in result.stdout


def test_explain_says_where_a_write_is_judged_less_strictly(box):
    box.git("init", "-q")
    box.write(".gitignore", ".env\n")
    last_lines = {}
    for name in (".env", "tests/settings.ini", "settings.ini"):
        box.write(name, fake("DB_PASSWORD={alnum:20}\n"))
        last_lines[name] = box.run("rules", "explain", name).stdout.splitlines()[-1]
    assert last_lines[".env"].startswith("Git will not commit this file")
    assert last_lines["tests/settings.ini"].startswith("This is a test")
    assert last_lines["settings.ini"].startswith("settings.ini:1:13: flagged")
