import subprocess
import sys

import pytest

from secretgate.inventory import dotenv
from tests.policy.agent import after
from tests.support import fake, github_token

TOKEN = github_token()
PASSWORD = fake("{alnum:18}")


def move(box, name, expression="os.environ['API_TOKEN']", variable="API_TOKEN", text=TOKEN):
    tag = after(text).hits[0].tag
    done = box.run("move", name, tag, "--name", variable, "--expression", expression)
    assert TOKEN not in done.stdout + done.stderr
    return done


def stored(box):
    return dotenv.values((box.project / ".env").read_text())


def test_the_code_still_works_and_git_ignores_the_value(box):
    box.git("init")
    path = box.write("app.py", f"import os\nprint('{TOKEN}' == \"{TOKEN}\" != '')\n")
    assert move(box, "app.py").returncode == 0
    assert TOKEN not in path.read_text()
    assert stored(box) == {"API_TOKEN": TOKEN}
    assert subprocess.check_output([sys.executable, path], env=stored(box)).strip() == b"True"
    assert box.git("check-ignore", ".env").strip() == ".env"
    assert (box.project / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_line_ends_and_mode_are_kept(box, codec):
    path = box.write("app.py", f"# é\r\nT = '{TOKEN}'\r\n".encode(codec))
    path.chmod(0o751)
    box.write(".env", "A=1\r\nB=2")
    move(box, "app.py", "get()")
    assert path.read_bytes() == "# é\r\nT = get()\r\n".encode(codec)
    assert path.stat().st_mode & 0o777 == 0o751
    assert (box.project / ".env").read_bytes() == f"A=1\r\nB=2\r\nAPI_TOKEN={TOKEN}\r\n".encode()


@pytest.mark.parametrize(
    ("old", "expression", "new", "value"),
    [
        ('h = "Bearer %s"', "get()", "h = get()", f"Bearer {TOKEN}"),
        ('h: "Bearer %s"', "${API_TOKEN}", 'h: "Bearer ${API_TOKEN}"', TOKEN),
        ("t: %s # it's", "${API_TOKEN}", "t: ${API_TOKEN} # it's", TOKEN),
        ("t='%s'", "$API_TOKEN", 't="$API_TOKEN"', TOKEN),
        ("$t = '%s';", "$_ENV['API_TOKEN']", "$t = $_ENV['API_TOKEN'];", TOKEN),
        ("t = b'%s'", "get()", "t = get()", TOKEN),
        ('t = r#"%s"#;', "get()", "t = get();", TOKEN),
        ('t = L"%s";', "get()", "t = get();", TOKEN),
        ("curl -H 'Token: %s' x", "${API_TOKEN}", 'curl -H "Token: ${API_TOKEN}" x', TOKEN),
        ('<A t="%s" />', "{env.API_TOKEN}", "<A t={env.API_TOKEN} />", TOKEN),
    ],
)
def test_what_the_expression_replaces(box, old, expression, new, value):
    path = box.write("file.jsx" if "<A" in old else "file", old % TOKEN)
    move(box, path.name, expression)
    assert (path.read_text(), stored(box)) == (new, {"API_TOKEN": value})


def test_a_private_key_moves_whole(box):
    body = "\n".join(fake("MII{b64:61}", seed) for seed in range(4))
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"
    path = box.write("app.py", f'x = "a"\nK = """{key}"""\n')
    move(box, "app.py", "get()", "SIGNING_KEY", key)
    assert (path.read_text(), stored(box)) == ('x = "a"\nK = get()\n', {"SIGNING_KEY": key})


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        (".env", "API_TOKEN=other\n", "another value"),
        (".secretgate.toml", 'protected_paths = ["app.py"]', "protected_paths"),
        ("app.py", "T = None\n", "no secret with the tag"),
        ("app.py", f"T = ('x'\n  '{TOKEN}')\n", "joined to another"),
        ("app.py", f"T = '{TOKEN}' 'x'\n", "joined to another"),
        (".gitignore", "build\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_refusal_changes_nothing(box, name, content, complaint):
    box.write("app.py", f"T = '{TOKEN}'\n")
    box.write(name, content)
    before = {path: path.read_bytes() for path in box.project.iterdir()}
    done = move(box, "app.py")
    assert (done.returncode, complaint in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in box.project.iterdir()} == before


def test_a_tracked_dotenv_is_refused(box):
    box.git("init")
    box.write("app.py", f"T = '{TOKEN}'\n")
    box.git("add", box.write(".env", "A=1\n"))
    assert "git tracks .env" in move(box, "app.py").stderr


def test_the_target_of_a_linked_dotenv_is_ignored_too(box):
    box.git("init")
    box.write("app.py", f"T = '{TOKEN}'\n")
    (box.project / ".env").symlink_to(box.write("real", "A=1\n"))
    assert move(box, "app.py").returncode == 0
    assert box.git("check-ignore", "real").strip() == "real"


@pytest.mark.parametrize("form", ["password: '%s''x'\n", "<password>%s&amp;x</password>"])
def test_a_value_with_escapes_is_left_alone(box, form):
    path = box.write("app.conf", form % PASSWORD)
    assert "by hand" in move(box, "app.conf", "${API_TOKEN}", text=form % PASSWORD).stderr
    assert path.read_text() == form % PASSWORD


def test_a_name_cannot_unmask_the_value(box):
    line = f'password = "{PASSWORD}"\n'
    box.write("app.py", line)
    assert "would not be masked" in move(box, "app.py", variable="COLOUR", text=line).stderr


@pytest.mark.parametrize(
    ("source", "expression"),
    [
        ("T = '%s'\nimport os\nprint(T)\n", "os.environ['API_TOKEN']"),
        ("print('%s')\n", "environ['API_TOKEN']"),
        ("print('%s')\n", "getenv('API_TOKEN')"),
        ("def name(os):\n    return os\nprint('%s')\n", "os.getenv('API_TOKEN')"),
    ],
)
def test_python_imports_what_the_expression_needs_before_its_use(box, source, expression):
    path = box.write("app.py", source % TOKEN)
    assert move(box, "app.py", expression).returncode == 0
    printed = subprocess.check_output([sys.executable, path], env=stored(box), text=True)
    assert printed.strip() == TOKEN


@pytest.mark.parametrize(
    ("name", "source", "expression", "cause"),
    [
        ("a.py", "os = 'linux'\nT = '%s'\n", "os.environ['API_TOKEN']", "something else"),
        ("a.py", "def f(os):\n    return '%s'\n", "os.environ['API_TOKEN']", "something else"),
        ("a.py", "T = '%s'\n", "process.env.API_TOKEN", "this file is Python"),
        ("a.js", "const t = '%s'\n", "os.environ['API_TOKEN']", "this file is JavaScript"),
        ("a.ts", "const t = '%s' as const\n", "process.env.API_TOKEN", "only a constant"),
    ],
)
def test_an_expression_that_would_not_run_there_is_refused(box, name, source, expression, cause):
    path = box.write(name, source % TOKEN)
    assert cause in move(box, name, expression).stderr
    assert path.read_text() == source % TOKEN


def test_a_makefile_gets_a_variable_that_make_expands(box):
    path = box.write("Makefile", f"all:\n\t@echo {TOKEN}\n")
    move(box, "Makefile", "$API_TOKEN")
    assert path.read_text() == "all:\n\t@echo ${API_TOKEN}\n"
