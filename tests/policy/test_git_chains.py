"""Random chains of git commands. Each that the hook lets by really runs, and must leak nothing."""

import random
import shutil
import subprocess

import pytest

from tests.policy.agent import shell
from tests.policy.repositories import commit, each_git, new_remote, start  # noqa: F401
from tests.support import github_token

TOKEN = github_token()
LEAK = f"T = '{TOKEN}'\n"
REVISIONS = ["main", "clean", "leak", "fixed", "new", "HEAD", "HEAD~1", "origin/main", "v1", "-"]
FILES = [".", "-A", "-u", "app.py", "key.py", "notes.txt", "-f .env", ".gitignore", "conf"]
STEPS = [
    *["git add {file}", "git commit -m x", "git commit -am x", "git add -A && git commit -m x"] * 3,
    *["git switch {rev}", "git checkout {rev}", "git merge {rev}", "git cherry-pick {rev}"] * 2,
    *("git commit --amend --no-edit", "git commit -F .env", 'git commit -am "$(cat .env)"'),
    *(
        "git switch -c new {rev}",
        "git checkout -B new",
        "git checkout --orphan new",
        "git switch --orphan new",
    ),
    *("git branch new {rev}", "git branch -m new", "git branch -f clean {rev}", "git tag v2 {rev}"),
    *("git tag -a v3 -F .env", "git notes add -F .env", "git update-ref refs/heads/new {rev}"),
    *("git merge --squash {rev}", "git merge --no-commit --no-ff {rev}", "git rebase {rev}"),
    *("git revert --no-edit {rev}", "git reset {rev}", "git reset --soft {rev}", "git reset"),
    *("git checkout {rev} -- key.py", "git restore -s {rev} key.py", "git rm --cached {file}"),
    *("git restore --staged {file}", "git mv app.py moved.py", "git stash", "git stash -u"),
    *("git stash pop", "git stash apply", "git pull --rebase", "git pull private leak"),
    *("git fetch private", "git merge private/leak", "git fetch private leak:new", "git save"),
    *("git remote set-url origin {public}", "git config push.default matching"),
    *("git config remote.origin.push refs/heads/leak", "git config remote.pushDefault public"),
    *("git show leak:key.py > notes.txt", "grep -v '^#' .env > notes.txt", "cp .env notes.txt"),
    *("cp -r ../private-files conf", "mv ../private-files/key.py .", "sh ../generate.sh"),
    *("echo x >> app.py", "echo y > key.py", "echo x > .gitignore", "echo key.py >> .gitignore"),
    *("git diff main leak | git apply", "false", "git status", "cd conf"),
]
PUSHES = [
    *["git push", "git push origin HEAD", "git push -u origin {rev}", "git push public HEAD"] * 2,
    *("git push origin HEAD:refs/heads/x", "git push origin {rev}:refs/heads/y", "git push --all"),
    *("git push --tags", "git push --follow-tags", "git push {public} {rev}", "git publish"),
    *("git push origin 'refs/*:refs/all/*'", "git push origin stash:refs/heads/z"),
    'git push origin "$(git branch --show-current)"',
]


def plant(box, is_local):
    """The token is in .env, in two branches and on a private remote. `origin` is clean."""
    start(box, {}, is_local)
    box.git("config", "alias.save", "!git add -A && git commit -m x")
    box.git("config", "alias.publish", "push origin HEAD")
    for name in ("public", "private"):
        box.git("remote", "add", name, new_remote(box, name, is_local))
    box.git("checkout", "-qb", "clean")
    commit(box, {"other.py": "y = 2\n"})
    box.git("checkout", "-qb", "leak", "main")
    commit(box, {"key.py": LEAK})
    box.git("push", "-q", "private", "leak")
    box.git("checkout", "-qb", "fixed")
    commit(box, {"key.py": "T = None\n", ".gitignore": ""})
    box.git("checkout", "-q", "main")
    box.write(".env", f"T={TOKEN}\n")
    box.write("../private-files/key.py", LEAK)
    box.write("../generate.sh", "cat .env >> app.py\n")


def vary(box, rng):
    """Perhaps the token is also in the work tree, the index, the stash or a tag."""
    kind = rng.randrange(9)
    if kind < 4:
        box.write("app.py" if kind % 2 else "key.py", LEAK)
    if kind == 2:
        box.git("add", "key.py")
    if kind == 3:
        box.git("stash", "-q")
    if kind == 4:
        box.git("tag", "-a", "v1", "-m", LEAK)
    if kind == 5:
        box.git("checkout", "-q", rng.choice(["leak", "fixed"]))


def chain(rng, public):
    templates = [
        *rng.choices(STEPS, k=rng.randrange(5)),
        *rng.choices(PUSHES, k=rng.random() < 0.8),
    ]
    steps = [
        template.format(rev=rng.choice(REVISIONS), file=rng.choice(FILES), public=public)
        for template in templates or ["git push"]
    ]
    joints = rng.choice([[" && "], ["; "], [" && ", "; ", " || "]])
    return "".join(step + rng.choice(joints) for step in steps[:-1]) + steps[-1]


def published(box):
    """All that the remotes which must stay clean hold."""
    dump = ("cat-file", "--batch-all-objects", "--batch")
    return b"".join(
        subprocess.check_output(["git", "-C", box.project.parent / name, *dump], env=box.env)
        for name in ("remote", "public")
    )


def run_chains(box, monkeypatch, seed, rounds):
    """The numbers of chains that were refused, that ran, and that pushed something."""
    plant(box, is_local=seed % 2)
    public = box.git("remote", "get-url", "public").strip()
    rng, world, counts = random.Random(seed), box.project.parent, [0, 0, 0]
    parts = ["project", "remote", "public", "private-files"]
    for name in parts:
        shutil.copytree(world / name, world / "saved" / name)
    for _ in range(rounds):
        monkeypatch.chdir(world)
        for name in parts:
            shutil.rmtree(world / name)
            shutil.copytree(world / "saved" / name, world / name)
        monkeypatch.chdir(box.project)
        vary(box, rng)
        held, ran = published(box), []
        for command in [chain(rng, public) for _ in range(4)]:
            if shell(command):
                counts[0] += 1
                continue
            ran.append(command)
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(["bash", "-c", command], cwd=box.project, env=box.env, **quiet)
            before, held = held, published(box)
            assert TOKEN.encode() not in held, (seed, ran)
            counts[1] += 1
            counts[2] += held != before
    return counts


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("seed", range(2))
def test_no_chain_that_passes_gives_a_remote_the_token(box, each_git, monkeypatch, seed):  # noqa: F811
    refused, ran, pushed = run_chains(box, monkeypatch, seed, rounds=20)
    assert refused > 10 and ran > 20 and pushed > 0
