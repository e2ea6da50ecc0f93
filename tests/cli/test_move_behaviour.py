"""`move` keeps what a program does, or changes nothing: programs are run before and after it."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from secretgate.policy.literals import quoting
from secretgate.policy.move import move_secret
from secretgate.policy.project import Project
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations
from tests.conftest import ORIGINAL_ENV
from tests.support import fake, github_token

dotenv_values = pytest.importorskip("dotenv").dotenv_values

TOKEN = github_token()
SEED = int(ORIGINAL_ENV.get("SECRETGATE_TEST_SEED", 0))
PROGRAMS = {
    name: shutil.which(name, path=ORIGINAL_ENV["PATH"])
    for name in ("bash", "node", "perl", "docker-compose")
}
NODE_DOTENV = ORIGINAL_ENV.get("SECRETGATE_TEST_HOSTS", "") + "/node_modules/dotenv"
# Pieces of source text, so a backslash is an escape wherever the language takes it for one.
AWKWARD = [*"'\"`$#%&{}!*=@~ é", "\\\\", "\\$", "$$", "\\n", "\\q", "\\'", '\\"', "''", "${A}"]
PYTHON = ['os.environ["APP_SECRET"]', '{os.environ["APP_SECRET"]}', 'os.getenv("APP_SECRET") or ""']
JAVASCRIPT = ["process.env.APP_SECRET", "${process.env.APP_SECRET}", 'process.env.APP_SECRET ?? ""']
SHELL = ["$APP_SECRET", "${APP_SECRET}", '"$APP_SECRET"']
KINDS = {
    "app.py": (
        [sys.executable, "-IS"],
        PYTHON,
        [
            *(
                f"password = {p}{q}<>{q}\nprint(repr(password))\n"
                for p in ("", "r", "f", "b")
                for q in ("'", '"', '"""')
            ),
            '"""It\'s a program."""\npassword = "<>"[1:] * 2\nprint(password)\n',
            'text = """\n[db]\npassword = "<>"\n"""\nprint(text)\n',
            "import os\nn = 1\nprint(f\"{n} password='<>'\")\n",
        ],
    ),
    "app.js": (
        [PROGRAMS["node"]],
        JAVASCRIPT,
        [
            *(f"const password = {q}<>{q};\nconsole.log(password);\n" for q in "'\"`"),
            "/* it's */ const r = /['`]/, password = '<>'.slice(1);\nconsole.log(password);\n",
            'const n = 1;\nconsole.log(`${n + `}`}\npassword = "<>"\n`);\n',
            'console.log({"<>": 1});\n',
        ],
    ),
    "run.sh": (
        [PROGRAMS["bash"]],
        SHELL,
        [
            *(f'PASSWORD={q}<>{q}\necho "$PASSWORD"\n' for q in ("'", '"', "")),
            *(f"printf '[%s]' --password={q}<>{q}\n" for q in ("'", '"', "")),
            *(f'cat <<{word}\npassword = "<>"\nE\n' for word in ("E", "'E'", "\\E")),
            "echo 'costs $5\npassword=\"<>\"'\n",
        ],
    ),
    "app.pl": (
        [PROGRAMS["perl"]],
        ["$ENV{APP_SECRET}", "${APP_SECRET}"],
        [
            *(f"my $password = {q}<>{q};\nprint $password;\n" for q in "'\""),
            "print <<'E';\npassword = \"<>\"\nE\n",
        ],
    ),
    "compose.yaml": (
        [PROGRAMS["docker-compose"], "config", "--format", "json"],
        ["${APP_SECRET}", "$APP_SECRET"],
        [
            "services:\n  db:\n    image: db\n    environment:" + form
            for q in ("'", '"', "")
            for form in (f"\n      PASSWORD: {q}<>{q}\n", f" [{q}PASSWORD=<>{q}]\n")
        ],
    ),
}


def output_of(box, argv, env=()):
    done = subprocess.run(
        argv, env=box.env | dict(env), cwd=box.project, input=b"", capture_output=True
    )
    return None if done.returncode else done.stdout


def spelled_secret(chance):
    if chance.random() < 0.3:
        return chance.choice(["", "Bearer "]) + TOKEN + chance.choice(["", *AWKWARD])
    middle = "".join(chance.choice(AWKWARD) + "x7" for _ in range(chance.randrange(3)))
    return fake("K{alnum:9}", chance.random()) + middle + fake("{alnum:9}4", chance.random())


def move(path, expression, **options):
    """Move the file's first secret. Return the cause of a refusal, which must change nothing."""
    project = Project(Locations())
    project.load_config()
    text = path.read_text()
    found = project.find(text, str(path), masking=True)
    tag = project.tags.tag(found[0].value(text)) if found else "0" * 8
    dotenv = path.with_name(".env")
    try:
        options = {"is_expanded": False} | options
        move_secret(project, str(path), tag, "APP_SECRET", expression, str(dotenv), **options)
    except SecretgateError as error:
        assert path.read_text() == text and not dotenv.exists()
        return str(error)
    assert found[0].value(text) not in path.read_text()
    return None


@pytest.mark.parametrize("name", KINDS)
def test_programs_print_the_same_after_a_move(box, name):
    runner, expressions, forms = KINDS[name]
    if not runner[0]:
        pytest.skip("its interpreter is not installed")
    argv = runner if name == "compose.yaml" else [*runner, name]
    chance, dotenv, moved = random.Random(f"{name}{SEED}"), box.project / ".env", 0
    for form in forms * (60 // len(forms)):
        source = form.replace("<>", spelled_secret(chance))
        if name == "run.sh":
            source = source.replace("$$", "$")  # the process's id differs from run to run
        path, expression = box.write(name, source), chance.choice(expressions)
        if not move(path, expression):
            stored, variables = dotenv.read_text(), dotenv_values(dotenv)
            after = output_of(box, argv, {} if name == "compose.yaml" else variables)
            dotenv.unlink()
            rewritten = path.read_text()
            box.write(name, source)
            if (before := output_of(box, argv)) is not None:
                assert after == before, (source, rewritten, stored)
                moved += 1
    assert moved >= 12


def read_by_bash(box, names):
    script = '. ./.env; for name; do printf "%s\\0" "${!name}"; done'
    values = output_of(box, [PROGRAMS["bash"], "-c", script, "-", *names]).decode().split("\0")
    return dict(zip(names, values, strict=False))


def read_by_node(box, names):
    script = "console.log(JSON.stringify(require(process.argv[1]).parse(fs.readFileSync('.env'))))"
    return json.loads(output_of(box, [PROGRAMS["node"], "-e", script, NODE_DOTENV]))


def read_by_compose(box, names):
    box.write("compose.yaml", "services:\n  a:\n    image: a\n    env_file: .env\n")
    config = json.loads(output_of(box, KINDS["compose.yaml"][0]))
    return {k: v.replace("$$", "$") for k, v in config["services"]["a"]["environment"].items()}


@pytest.mark.parametrize(
    ("read", "is_installed"),
    [
        (lambda box, names: dotenv_values(box.project / ".env"), True),
        (read_by_bash, PROGRAMS["bash"]),
        (read_by_node, PROGRAMS["node"] and os.path.isdir(NODE_DOTENV)),
        (read_by_compose, PROGRAMS["docker-compose"]),
    ],
    ids=["python-dotenv", "bash", "node", "compose"],
)
def test_every_loader_reads_the_value_that_was_stored(box, read, is_installed):
    if not is_installed:
        pytest.skip("that loader is not installed")
    chance, alphabet = random.Random(SEED), "''\\\\$$\"`#{}()!~&%=:;, \n\r\téantq0_-"
    values = ["".join(chance.choices(alphabet, k=chance.randint(1, 6))) for _ in range(4000)]
    stored = {f"V{n}": value for n, value in enumerate(values) if quoting.dotenv_spelling(value)}
    box.write(".env", "".join(f"{k}={quoting.dotenv_spelling(v)}\n" for k, v in stored.items()))
    assert len(stored) > 2500
    assert read(box, list(stored)) == stored


@pytest.mark.parametrize(
    ("name", "form", "expression", "spelled", "value"),
    [
        ("compose.yaml", "PASSWORD: <>\n", "${APP_SECRET}", "$$", "$"),
        ("run.sh", 'PASSWORD="<>"\n', "${APP_SECRET}", "\\$", "$"),
        ("app.properties", "db.password=<>\n", "${APP_SECRET}", "\\\\", "\\"),
        ("pom.xml", "<password><></password>\n", "${env.APP_SECRET}", "&amp;", "&"),
        ("app.rb", "password = '<>'\n", "ENV['APP_SECRET']", "\\q", "\\q"),
        ("app.go", 'var password = "<>"\n', 'os.Getenv("APP_SECRET")', "\\u0026", "&"),
    ],
)
def test_the_value_is_stored_as_the_program_had_it(box, name, form, expression, spelled, value):
    secret = fake("K{alnum:9}<>x{alnum:9}")
    assert not move(box.write(name, form.replace("<>", secret.replace("<>", spelled))), expression)
    assert dotenv_values(box.project / ".env") == {"APP_SECRET": secret.replace("<>", value)}


@pytest.mark.parametrize(
    ("name", "form", "expression", "complaint"),
    [
        ("a.go", 'const (\n\tkey = "<>"\n)\n', "get()", "only a constant"),
        ("A.java", '@Header(value = "<>")\nclass A {}\n', "get()", "only a constant"),
        ("a.rs", 'static KEY: &str = "<>";\n', "get()", "only a constant"),
        ("a.go", 'var key = "<>"\n', "${APP_SECRET}", "not valid in Go"),
        ("a.py", 'match k:\n    case "<>":\n        pass\n', "e['APP_SECRET']", "valid Python"),
        ("a.py", 'key = "<>"\n', "os.environ['OTHER']", "another variable"),
        ("a.json", '{"key": "<>"}\n', "process.env.APP_SECRET", "holds no code"),
        ("a.yaml", "key: <>\n", "${APP_SECRET}", "--expands"),
        ("a.sh", "cat <<'E'\n<>\nE\n", "${APP_SECRET}", "here-document"),
        ("Dockerfile", "FROM a\nENV KEY=<>\n", "${APP_SECRET}", "ARG APP_SECRET"),
    ],
)
def test_an_expression_that_would_not_work_there_is_refused(box, name, form, expression, complaint):
    assert complaint in move(box.write(name, form.replace("<>", TOKEN)), expression)


def test_a_settings_file_takes_an_interpolation_on_the_callers_word(box):
    path = box.write("a.yaml", f"keys: [{TOKEN}]\n")
    assert not move(path, "${APP_SECRET}", is_expanded=True)
    assert path.read_text() == "keys: ['${APP_SECRET}']\n"


@pytest.mark.parametrize("ignored", ["# do not commit .env", ".env\n!.env", "a .env\n"])
def test_git_ignores_the_file_whatever_gitignore_ends_in(box, ignored):
    box.git("init")
    box.write(".gitignore", ignored)
    assert not move(box.write("app.py", f"KEY = '{TOKEN}'\n"), "get()")
    assert ".env" not in box.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("name", "opening"), [("a.rb", "a <<b\n"), ("a.js", "`${"), ("a.py", "f'{")]
)
def test_a_file_of_strings_that_never_close_is_refused(box, name, opening):
    assert "by hand" in move(box.write(name, opening * 20_000 + f'k = "{TOKEN}"\n'), "get()")
