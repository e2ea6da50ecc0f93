"""What a command names, quotes, writes and removes."""

import pytest

from secretgate.shell.reading import Reading
from secretgate.shell.script import Script
from tests.policy.agent import seen
from tests.support import fake


@pytest.fixture
def project(box):
    for name in ("README.md", ".env", "apps/web/.env", "../home/.netrc"):
        box.write(name, "A=1\n")
    return box


def names(box, paths):
    return sorted(
        path.removeprefix(f"{box.project}/").replace(str(box.home), "~") for path in paths
    )


@pytest.mark.parametrize(
    ("command", "files", "quoted"),
    [
        ("cat .env", [".env"], ".env"),
        ("cd apps && sed -n '1,5p' web/.env | head -n 3", ["apps/web/.env"], "apps/web/.env"),
        ("tail -n 5 ~/.netrc 2>&1", ["~/.netrc"], "~/.netrc"),
        ("cat README.md ~/.netrc", ["README.md", "~/.netrc"], None),
        ("cat README.md ~other/.netrc", ["README.md"], None),
        ("cat README.md; env", ["README.md"], None),
        ("cat README.md $HOME/.netrc", ["README.md", "~/.netrc"], None),
        ("cut -d= -f2 apps/*/.e*", ["apps/web/.env"], None),
        ("docker run --env-file=.env image", [".env"], None),
        ("xxd < .env", [".env"], None),
        ('for f in apps/web/.env; do xxd "$f"; done', ["apps/web/.env"], None),
        ("python -c \"print(open('.env').read())\"", [".env"], None),
        ("ls apps missing", [], None),
        ("find . -name '*.md'", [], None),
        ("cd apps && cd - && cat .env", [".env"], None),
    ],
)
def test_the_files_that_a_command_names(project, command, files, quoted):
    reading = Reading(command, str(project.project), str(project.home))
    assert names(project, reading.files) == files
    assert names(project, filter(None, [reading.quoted])) == ([quoted] if quoted else [])


@pytest.mark.parametrize("command", ["cat README.md ~/.netrc", "cat .env.example ~/.netrc"])
def test_an_example_beside_a_real_file_excuses_nothing(project, command):
    password = fake("{alnum:18}")
    project.write(".env.example", "")
    assert password not in seen(f"machine a login b password {password}\n", command=command)


@pytest.mark.parametrize(
    "command",
    [
        "oc whoami -t",
        'T=$(gh auth token); echo "$T"',
        'echo "$STRIPE_API_KEY"',
        "cd /run/secrets && cat db",
        "for f in /run/secrets/*; do cat $f; done",
        "sudo timeout 5 vault kv get -field=pw a/b",
    ],
)
def test_a_secret_is_followed_to_the_screen(command):
    value = fake("{alnum:19}") + "7"
    assert value not in seen(value, command=command)


@pytest.mark.parametrize(
    ("command", "removed", "written"),
    [
        ("git clean -fdx", [".env", "apps", "new.txt"], []),
        ("git clean -fx", [".env", "new.txt"], []),
        ("git clean -fd", ["new.txt"], []),
        ("git clean -fdx -e .env", ["new.txt"], []),
        ("git clean -fdX", [".env", "apps", "apps/web", "apps/web/.env"], []),
        ("git clean -ndx", [], []),
        ("git stash -u", ["new.txt"], []),
        ("git checkout .", [], ["README.md"]),
        ("git reset --hard", [], ["README.md"]),
        ("git restore --staged README.md", [], []),
        ("git mv README.md a.md", ["README.md"], ["a.md"]),
        ("cp -n README.md .env", [], []),
        ("rsync -a --delete ../home/ apps", ["apps/web"], ["apps/*"]),
    ],
)
def test_the_files_that_a_command_changes(project, command, removed, written):
    project.git("init")
    project.write(".gitignore", ".env\n")
    project.git("add", ".")
    project.git("commit", "-m", "start")
    project.write("README.md", "changed")
    project.write("new.txt", "")
    outcomes = Script(command, str(project.project), str(project.home)).disk.outcomes.values()
    assert names(project, [o.path for o in outcomes if o.removed]) == removed
    assert names(project, [o.path for o in outcomes if not o.removed]) == written


@pytest.mark.parametrize(
    "command",
    [
        "cp .env b",
        "grep -v X .env | sort > t && mv t b",
        "sort -o b .env",
        "tar czf b .env",
        "grep X < .env | tee b",
        "cp .env b && sed -i '/X/d' b && echo Y >> b",
    ],
)
def test_a_file_knows_what_it_was_made_from(project, command):
    disk = Script(command, str(project.project), str(project.home)).disk
    assert names(project, disk.outcomes[f"{project.project}/b"].made_from) == [".env"]
