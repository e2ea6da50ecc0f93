"""Commits and pushes: a git that fails, what a remote newly gets, and steps that come first."""

import hashlib
import os
import time

import pytest

from secretgate.policy import pushes
from secretgate.system import limits
from tests.policy.agent import rule, shell
from tests.policy.repositories import commit, each_git, new_remote, start  # noqa: F401
from tests.support import BIN, github_token

TOKEN = github_token()
LEAK = f"T = '{TOKEN}'\n"
OLD = f"OLD = '{github_token(9)}'\n"


@pytest.fixture
def repository(box, each_git):  # noqa: F811
    """Its remote has an old secret, which must stop nothing."""
    start(box, {"old.py": OLD})
    box.git("branch", "x")
    return box


def repoint(box, url):
    time.sleep(0.02)  # a file's time is only so exact
    box.git("remote", "set-url", "origin", url)


def test_everyday_chains_pass(repository):
    repository.write("app.py", "x = 2\n")
    repository.write(".env", f"T={TOKEN}\n")
    for command in [
        "git add -A && git commit -m x && git push",
        "git add .\ngit status\ngit commit -m \"$(cat <<'E'\nx\nE\n)\"\ngit push -u origin HEAD",
        "git pull --rebase && git push",
        "git fetch && git rebase origin/main && git push",
        "npm test && git push",
        "npm run build && git add -A && git commit -m x",
        "git merge x && git push",
        "cd .. && make && cd - && pushd .. && popd && git push",
        "git stash drop; git worktree list; git push",
        "git switch -c topic && git commit -am x && git push -u origin topic && gh pr create -f",
        "git stash && git pull && git stash pop && git commit -am x && git push",
        "git tag -a v1 -m 'Version 1' && git push --follow-tags",
        'git commit -am "$(date +%F)" && git push origin "$(git branch --show-current)"',
        "echo x > a.txt && mv old.py new.py && git add -A && git commit -m x && git push",
        "git clone server:/a b && cd b && echo x > f && git add f && git commit -m x && git push",
    ]:
        assert not shell(command), command


def test_a_commit_is_judged_with_the_stash_that_comes_back_before_it(repository):
    assert not shell("git stash pop; git commit -am x")
    repository.write("old.py", OLD + LEAK)
    repository.git("stash")
    assert shell("git stash pop && git commit -am x")
    assert shell("git stash apply 0 && git add old.py && git commit -m x")
    assert not shell("git stash pop && git add other.py && git commit -m x")
    assert shell("git stash; git pull && git stash pop && git commit -am x")  # stashes nothing
    repository.write("old.py", OLD + "x = 1\n")
    assert not shell("git stash; git pull && git stash pop && git commit -am x")
    repository.write(".env", f"T={TOKEN}\n")
    repository.git("stash", "--all")
    assert not shell("git stash pop && git add -A && git commit -m x")
    assert shell("git stash pop && git stash pop && git add -A && git commit -m x")
    repository.write("new.py", LEAK)
    repository.git("stash", "-u")
    assert shell("git stash pop && git add -A && git commit -m x")


def test_a_git_that_is_missing_or_fails_is_a_refusal_with_the_cause(repository, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(BIN))
        assert "git is not installed" in shell("git commit -m x").reason
        assert rule(shell("git push")) == "git-failed"
    repository.write(".git/index", "damaged")
    verdict = shell("git commit -m x")
    assert "index file" in verdict.reason
    assert repository.run(*verdict.message.split()[-2:]).returncode == 0
    assert not shell("git commit -m x")
    assert shell("git commit -m x")


def test_a_first_commit_without_a_cache_is_not_taken_for_clean(box, monkeypatch):
    box.write("key.py", LEAK)
    monkeypatch.setenv("XDG_CACHE_HOME", str(box.write("../a-file", "")))
    assert rule(shell("git init && git add . && git commit -m x")) == "git-failed"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs to give a folder away")
def test_a_repository_of_another_user(box):
    box.git("init", "-q")
    box.write("key.py", LEAK)
    box.git("add", ".")
    os.chown(box.project, 1, 1)
    assert rule(shell("git commit -m x")) in ("git-failed", "github-token")
    assert rule(shell("git -c safe.directory='*' commit -m x")) == "github-token"


def test_the_repository_that_a_command_names_is_the_one_judged(box, each_git):  # noqa: F811
    box.git("init", "-q", "--bare", "../dotfiles")
    box.write("key.py", LEAK)
    for git in (
        "git --git-dir=../dotfiles --work-tree .",
        "GIT_DIR=../dotfiles GIT_WORK_TREE=. git",
    ):
        assert rule(shell(f"{git} add key.py && {git} commit -m x")) == "github-token"
    box.git("--git-dir=../dotfiles", "--work-tree=.", "add", ".")
    box.git("--git-dir=../dotfiles", "--work-tree=.", "commit", "-qm", "x")
    assert rule(shell("cd ../dotfiles && git push server:/a main")) == "github-token"


@pytest.mark.parametrize(
    "steps",
    [
        "git cherry-pick leak",
        "git switch leak",
        "git checkout leak || git checkout x",
        "git merge --squash leak && git commit -m x",
        "git checkout leak -- key.py && git commit -m x",
        "git checkout leak; git checkout missing",
        "git config remote.origin.push leak",
        "git config push.default matching && git remote set-url origin server:/new",
    ],
)
def test_a_push_is_judged_after_the_steps_ahead_of_it(repository, steps):
    repository.git("checkout", "-qb", "leak")
    commit(repository, {"key.py": LEAK})
    repository.git("checkout", "-q", "main")
    assert rule(shell(f"{steps}; git push")) == "github-token"
    assert not shell("git push")
    repository.git("checkout", "-q", "leak")
    assert not shell("git switch main && git push")
    assert not shell("git reset --hard HEAD~1 && git push")


@pytest.mark.parametrize(
    "steps",
    [
        "npm run build && git add -A && git commit -m x",
        "python gen.py > out.txt && git add out.txt && git commit -m x",
        "git apply a.diff && git commit -am x",
        "git am a.patch",
        "git revert -n HEAD && git add -A && git commit -m x",
        "git switch --orphan pages && git add -A && git commit -m x",
        "git pull upstream main",
        "git rebase --continue",
        'cd "$OTHER"',
        "npx create-app a && cd a",
    ],
)
def test_a_push_after_steps_that_cannot_be_predicted_must_run_by_itself(repository, steps):
    verdict = shell(f"{steps} && git push")
    assert rule(verdict) == "unpredictable-push"
    assert "push by itself" in verdict.reason
    assert not shell(steps)


def test_stashing_an_ignore_rule_uncovers_its_file(repository):
    repository.write("key.py", LEAK)
    repository.write(".gitignore", "key.py\n")
    assert not shell("git switch -c a && git add -A && git commit -m x && git push origin a")
    assert shell("git stash && git add -A && git commit -m x && git push")


@pytest.mark.parametrize(
    "steps",
    [
        "cd missing; git add .",
        "mkdir new && cd new && git add -A",
        "mv key.py ../missing/a; git add .",
        "git restore key.py; git mv key.py a.py; git add .",
    ],
)
def test_a_step_that_fails_or_a_folder_to_come_hides_nothing(repository, steps):
    repository.write("key.py", LEAK)
    assert rule(shell(f"{steps}; git commit -m x")) == "github-token"


def test_a_change_of_remote_that_may_not_happen(repository):
    commit(repository, {"key.py": LEAK})
    repository.git("remote", "add", "private", new_remote(repository, "private", is_local=True))
    repository.git("push", "-q", "private", "main")
    assert not shell("git config remote.pushDefault private && git push")
    assert shell("test -f a && git config remote.pushDefault private; git push")


def test_a_token_added_while_resolving_a_merge(repository):
    repository.git("checkout", "-q", "x")
    commit(repository, {"b.py": OLD.replace("OLD", "B")})
    repository.git("push", "-q", "origin", "x")
    repository.git("checkout", "-q", "main")
    repository.git("merge", "-q", "--no-ff", "--no-commit", "x")
    assert not shell("git commit -m x")
    repository.write("app.py", LEAK)
    assert shell("git add . && git merge --continue")
    repository.git("commit", "-qam", "merge")
    assert "line 1 of app.py" in shell("git push").reason


@pytest.mark.parametrize("attributes", ["binary", "-diff", "diff=nothing"])
def test_attributes_hide_nothing(repository, attributes):
    repository.git("config", "diff.nothing.textconv", "true")
    commit(repository, {".gitattributes": f"*.py {attributes}\n"})
    repository.write("key.py", LEAK)
    repository.git("add", ".")
    assert shell("git commit -m x")
    repository.git("commit", "-qm", "x")
    assert shell("git push")


def test_the_first_commit_counts_whatever_log_shows(box, each_git):  # noqa: F811
    box.git("init", "-q")
    box.git("config", "log.showRoot", "false")
    commit(box, {"key.py": LEAK})
    assert shell("git push server:/a main")


def test_text_in_git_lfs(repository):
    digest = hashlib.sha256(LEAK.encode()).hexdigest()
    repository.write(f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", LEAK)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(LEAK)}\n"
    commit(repository, {"key.py": pointer})
    assert rule(shell("git push")) == "github-token"


def test_messages_and_tags(repository):
    repository.write(".env", f"T={TOKEN}\n")
    assert "commit's message" in shell("git commit -F .env").reason
    assert shell('git commit -m "$(cat .env)"')
    repository.git("tag", "-a", "v1", "-m", LEAK)
    assert not shell("git push")
    for words in (
        "--tags",
        "--follow-tags",
        "origin v1",
        "origin tag v1",
        "origin 'refs/*:refs/*'",
    ):
        assert "message of tag" in shell(f"git push {words}").reason
    commit(repository, {"app.py": ""}, LEAK)
    assert "message of commit" in shell("git push").reason


def test_matching_pushes_only_the_branches_that_both_have(repository):
    repository.git("config", "push.default", "matching")
    repository.git("checkout", "-q", "x")
    commit(repository, {"key.py": LEAK})
    repository.git("checkout", "-q", "main")
    repository.git("fetch", "-q")
    assert not shell("git push")
    repository.git("push", "-q", "origin", "main:x")
    assert shell("git push")


@pytest.mark.parametrize("is_local", [False, True])
def test_a_private_repository_goes_public(repository, is_local):
    public = new_remote(repository, "public", is_local)
    assert shell(f"git remote set-url origin {public} && git push")
    assert shell(f"git remote add public {public} && git push public main")
    assert shell(f"git push {public} main")
    assert shell("gh repo create a --public --source . --push")
    repoint(repository, public)
    assert "git fetch origin" in shell("git push").reason
    repository.git("fetch", "-q")  # it leaves origin/main as it was
    assert rule(shell("git push")) == "github-token"


def test_a_fork_is_judged_by_what_it_lacks_once_it_was_fetched(repository, monkeypatch):
    fork = new_remote(repository, "fork")
    repository.git("push", "-q", fork, "main")
    commit(repository, {"app.py": "x = 2\n"})
    repository.git("remote", "add", "fork", fork)
    assert "git fetch fork" in shell("git push fork main").reason
    monkeypatch.setattr(pushes, "_LONG_HISTORY", 1)
    assert rule(shell("git push fork main")) == "unfetched-remote"
    repository.git("fetch", "-q", "fork")
    assert not shell("git push fork main")


def test_a_clone_needs_no_fetch_even_after_a_change_of_protocol(repository, monkeypatch):
    url = repository.git("remote", "get-url", "origin").strip()
    repository.git("clone", "-q", url, "../clone")
    repository.project = repository.project.with_name("clone")
    monkeypatch.chdir(repository.project)
    repoint(repository, url.replace("server:", "https://mira@server") + ".git")
    assert not shell("git push")


def test_an_alias_is_followed(repository):
    repository.git("config", "alias.ci", "commit -a")
    repository.git("config", "alias.save", "!f() { git add -A && git commit -m $1; }; f")
    assert not shell("git ci -m x && git save x")
    repository.write("app.py", LEAK)
    assert rule(shell("git ci -m x")) == rule(shell("git save x")) == "github-token"
    assert shell("git config alias.c commit && git c -am x")


def test_a_saved_script_that_commits_and_pushes(repository):
    steps = 'cd "$(dirname "$0")/.."\nnpm run build\ngit add -A\ngit commit -m x\ngit push\n'
    repository.write("bin/release.sh", steps)
    assert not shell("./bin/release.sh")
    repository.write("app.py", LEAK)
    assert rule(shell("./bin/release.sh")) == rule(shell("sh bin/release.sh")) == "github-token"


def test_text_that_powershell_has_touched_is_searched(repository):
    repository.write("a.txt", b"A=1\n" + LEAK.encode("utf-16-le"))
    assert shell("git add . && git commit -m x") and shell("scp a.txt host:")
    repository.git("add", ".")
    assert shell("git commit -m x")


def test_a_clean_filter_is_never_run(repository):
    commit(repository, {".gitattributes": "*.py filter=f\n"})
    repository.write("old.py", f"OLD = '{TOKEN}'\n")  # of the same size, so git would compare
    outcomes = {}
    for program in ("git-crypt clean", "tr a-z b-za", "cat", "touch ../ran; nbstripout"):
        repository.git("config", "filter.f.clean", program)
        outcomes[program] = rule(shell("git add -A && git commit -m x"))
    assert list(outcomes.values()) == [None, None, "github-token", "filtered-file"]
    assert not (repository.project.parent / "ran").exists()
    repository.git("config", "filter.f.clean", "git-crypt clean")
    repository.git("fetch", "-q")
    assert rule(shell("git commit -am x && git push")) == "unpredictable-push"


def test_what_counts_is_the_file_when_it_is_added(repository):
    repository.write("../key.py", LEAK)
    assert shell("cp ../key.py . && git add key.py && rm key.py && git commit -m x")
    repository.write("app.py", LEAK + "x = 1\n" * 60_000)
    assert shell("echo y >> app.py && git commit -am x")
    assert shell("mkdir a && cp app.py a/b.py && git add a && git commit -m x")
    assert shell("test -f a && echo x > app.py; git commit -am x")
    assert not shell("git checkout app.py && git commit -am x")


def test_an_allowed_commit_is_not_an_allowed_push(repository):
    repository.write("app.py", LEAK)
    assert repository.run(*shell("git commit -am x").message.split()[-2:]).returncode == 0
    assert not shell("git commit -am x")
    assert "git push would carry" in shell("git commit -am x && git push").reason


def test_a_submodule_that_is_pushed_along(repository):
    repository.git("init", "-q", "lib")
    repository.write("lib/key.py", LEAK)
    repository.git("-C", "lib", "add", ".")
    repository.git("-C", "lib", "commit", "-qm", "x")
    repository.write(".gitmodules", '[submodule "lib"]\npath = lib\nurl = server:/lib\n')
    assert not shell("git push")
    assert rule(shell("git push --recurse-submodules=on-demand")) == "github-token"
    assert rule(shell("git submodule foreach git push")) == "unpredictable-push"


def test_large_data_in_ignore_paths_is_not_even_read(repository, monkeypatch):
    monkeypatch.setattr("secretgate.policy.whole_files.MAX_TEXT_BYTES", 100_000)
    repository.write("data.csv", "1,2\n" * 50_000)
    assert rule(shell("git add . && git commit -m x")) == "over-limit"
    repository.write(".secretgate.toml", 'ignore_paths = ["*.csv"]')
    assert not shell("git add . && git commit -m x")
    repository.git("add", ".")
    assert not shell("git commit -m x && git push")


def test_past_the_time_limit_the_user_can_allow_the_call_once(repository, monkeypatch):
    commit(repository, {"a.py": ""})
    monkeypatch.setattr(limits, "CHECK_SECONDS", -1)
    verdict = shell("git push")
    assert rule(verdict) == "over-limit"
    assert repository.run(*verdict.message.split()[-2:]).returncode == 0
    assert not shell("git push")
