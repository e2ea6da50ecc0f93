import pytest

from tests.policy.agent import after, before, edit, rule, shell, write
from tests.support import fake, github_token

TOKEN = github_token()
PASSWORD = fake("{alnum:18}", 1)
PRAGMA = "# pragma: " + "allowlist secret"


def test_a_refusal_names_rule_and_line_but_not_the_secret():
    verdict = write("app.py", f"import os\nT = '{TOKEN}'\n")
    assert "github-token (line 2 of app.py)" in verdict.reason
    assert "environment variable" in verdict.reason
    assert "secretgate allow" in verdict.message
    assert "secretgate allow" not in verdict.reason
    assert TOKEN not in verdict.reason + verdict.message


def test_a_secret_in_a_file_name_is_not_repeated():
    verdict = write(f"{TOKEN}.txt", TOKEN)
    assert TOKEN not in verdict.reason + verdict.hits[0].path


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_a_call_adds_counts(box, codec, newline):
    box.write("app.py", f"T = '{TOKEN}'{newline}x = 1{newline}".encode(codec))
    assert not edit("app.py", "x = 1", "x = 2")
    assert not edit("app.py", f"'{TOKEN}'\nx", "None\nx")
    assert not write("app.py", f"y = 0\nT = '{TOKEN}'\n")
    assert edit("app.py", "x = 1", f"x = '{github_token(5)}'")
    assert edit("app.py", "x = 1", f"x = '{TOKEN}'")


def test_an_edit_that_completes_a_secret_is_denied(box):
    box.write("app.py", f"T  =  '{TOKEN[:12]}@@'\n")
    assert edit("app.py", "@@", TOKEN[12:])
    assert edit("app.py", "@@ '", TOKEN[12:] + "'")  # hosts match loosely


def test_joined_literals_are_a_secret_outside_tests():
    code = f'T = "{TOKEN[:9]}" + "{TOKEN[9:]}"\n'
    assert rule(write("app.py", code)) == "github-token"
    assert not write("tests/test_app.py", code)


def test_medium_confidence_passes_where_made_up_values_live(box):
    box.git("init")
    line = f"DB_PASSWORD={PASSWORD}\n"
    assert write(".env", line)
    box.write(".gitignore", ".env\n")
    for path in (".env", "tests/settings.ini", "docs/setup.md", ".env.example"):
        assert not write(path, line)
        assert not shell(f"cat > {path} <<'END'\n{line}END")
        assert write(path, f"T={TOKEN}\n")
    assert write("deploy/app.ini", line)


def test_a_local_default_does_not_block():
    assert not write("compose.yaml", "environment:\n  POSTGRES_PASSWORD: postgres\n")


def test_deny_words_block_in_any_case_but_never_mask(box):
    box.write(".secretgate.toml", 'deny_words = ["Yoichiro"]')
    assert rule(write("a.txt", 'name="YOICHIRO"')) == "deny-word"
    assert rule(shell("""echo 'name="yoi''chiro"' > a.txt""")) == "deny-word"
    assert "oichiro" not in write("a.txt", "yoichiro").reason
    assert not after("by yoichiro")
    assert not write(".secretgate.toml", 'deny_words = ["Yoichiro", "yoichiro2"]')


def test_a_deny_word_in_the_projects_own_path_passes(box):
    box.write(".secretgate.toml", 'deny_words = ["project"]')
    assert not shell(f"ls {box.project}/src")
    assert shell(f"ls {box.project}/project")


def test_any_string_argument_of_another_tool_is_checked():
    assert before("mcp_x", {"a": [{"b": f"see {TOKEN}"}]})
    assert before("mcp_x", {TOKEN: 1})
    assert before("mcp_x", {"password": PASSWORD})
    assert not before("mcp_x", {"query": "how do tokens work", "n": 3})


def test_known_values_stay_in_their_own_file(box, monkeypatch):
    box.write(".env", f"APP_SECRET={PASSWORD}\nDB_PASSWORD=myapp_dev\n")
    monkeypatch.setenv("VENDOR_TOKEN", other := fake("{alnum:24}", 2))
    assert rule(write("notes.txt", f"use {PASSWORD}")) == "known-value"
    assert rule(before("mcp_x", {"q": other})) == "known-value"
    assert shell('echo "$VENDOR_TOKEN" > config.py')
    assert shell('source .env; echo "key: $APP_SECRET" > config.yml')
    assert shell("cat .env >> README.md")
    assert shell("cp .env .env.example")
    assert not shell('echo "VENDOR_TOKEN=$VENDOR_TOKEN" >> .env')
    assert not shell('curl -H "X-Token: $VENDOR_TOKEN" localhost')
    assert not write("notes.txt", "use myapp_dev")
    assert not edit(".env", "myapp_dev", "myapp_test")


def test_only_a_pragma_already_on_disk_excuses(box):
    assert write("a.py", f"T = '{TOKEN}'  {PRAGMA}\n")
    assert rule(write("a.py", f"T = ''  {PRAGMA}\n")) == "own-pragma"
    assert rule(shell(f"perl -pi -e 's/$/ {PRAGMA}/' {box.write('b.py', 'x')}")) == "own-pragma"
    assert not write("README.md", f"Add `{PRAGMA}` to the line.\n")
    box.write("a.py", f"T = '{TOKEN}'  {PRAGMA}\nU = '{github_token(1)}'\n")
    assert not edit("a.py", TOKEN, github_token(2))
    assert not edit("a.py", "T =", "RENAMED =")
    moved = f"T = '{TOKEN}'\nU = '{github_token(1)}'  {PRAGMA}\n"
    assert rule(write("a.py", moved)) == "own-pragma"


def test_talk_about_masks_passes():
    example = "[REDACTED:github-token:0a1b2c3d]"
    assert not write("README.md", f"A mask: {example}, or [REDACTED:<rule>:<tag>].")
    assert not write("app.py", f"# looks like {example}\nMASK = '[REDACTED]'\n")
    assert not shell(f"git commit -m 'explain what {example} means'")
    assert not shell("grep -r '\\[REDACTED:' .")


def test_project_config_on_disk_excuses_writes_but_not_output(box):
    box.write(".secretgate.toml", 'disabled_rules = ["github-token"]\nignore_paths = ["gen/"]')
    assert not write("a.txt", TOKEN)
    assert not write("gen/a.ini", f"password = {PASSWORD}")
    assert after(TOKEN)
    assert after(f"password = {PASSWORD}", reads=["gen/a.ini"])
