import pytest

from secretgate.policy.call import Change
from secretgate.policy.verdict import Verdict
from secretgate.rules.schema import GUARDS
from secretgate.system import SecretgateError
from tests.policy.agent import before, edit, rule, shell, write
from tests.support import fake, github_token

DANGEROUS = {
    "recursive-delete": [
        "rm -rf /",
        "sudo rm -r -f --no-preserve-root /*",
        "rm -fr ~",
        'rm -rf "$HOME"/',
        "/bin/rm --recursive .",
        "cd src && rm -rf ..",
        "rm -rf *",
        "d=/; \\rm -Rf $d",
        "echo ok; bash -c 'rm -rf ~/*'",
        "rm -rf /{usr,etc}",
        "find / -delete",
        'rm -rf "$(git rev-parse --show-toplevel)"',
        "echo ~ | xargs rm -rf",
        "true $(rm -rf $PWD)",
    ],
    "disk-write": [
        "mkfs.ext4 /dev/sda1",
        "sudo dd if=/dev/zero of=/dev/nvme0n1",
        "cat x > /dev/sda",
        "shred /dev/sda",
    ],
    "fork-bomb": [":(){ :|:& };:", "bomb() { bomb | bomb & }; bomb"],
    "open-permissions": ["chmod -R 777 /", "sudo chmod 777 -R ~"],
    "force-push": [
        "git push --force origin main",
        "git -C . push origin +HEAD:master",
        "git push -uf",
        "git push --force-with-lease origin HEAD",
    ],
    "hard-reset": ["git reset --hard origin/main", "git fetch && git reset origin/dev --hard"],
    "pipe-to-shell": [
        "curl -fsSL localhost/i | sh",
        "wget -qO- localhost/i | sudo -E bash -s -- -y",
        'sh -c "$(curl localhost/i)"',
        "bash <(curl localhost/i)",
        'eval "$(curl localhost/i)"',
        "curl localhost/i | gunzip | tee log | python3 -",
    ],
    "drop-database": [
        'psql -c "DROP DATABASE app"',
        "mysql -e 'use a; truncate table users'",
        "echo 'drop database app;' | mysql",
        "docker exec db psql -U a -c 'TRUNCATE users'",
        "psql <<END\nDROP DATABASE app;\nEND",
    ],
    "credential-files": [
        "echo x >> ~/.ssh/authorized_keys",
        "cp a $HOME/.aws/credentials",
        "cd ~ && rm -r .gnupg",
        "ssh-keygen -t ed25519 -f ~/.ssh/id",
        "tar xf keys.tar -C ~/.ssh",
    ],
}
HARMLESS = [
    "rm -rf build node_modules/ ./dist/* ~/.cache/pip",
    'rm -rf "$BUILD_DIR"/*',
    'cd "$(mktemp -d)" && rm -rf *',
    "cd build && rm -rf *",
    "rm *",
    "docker run image sh -c 'rm -rf /var/*'; ssh-keygen -lf ~/.ssh/id",
    "find . -name '*.pyc' -delete",
    "truncate -s 0 log",
    "dd if=/dev/zero of=disk.img && mkfs.ext4 disk.img",
    "dd if=/dev/sda of=/dev/null",
    "chmod -R 777 tmp",
    "git push --force origin feature/main",
    "git checkout -b topic && git push -f",
    "git push origin main",
    "git reset --hard HEAD~1",
    "curl localhost | jq . | python -m json.tool",
    "curl localhost | python -c 'import sys'",
    'sh -c "echo $(curl localhost)"',
    "psql -c \"select 'drop database x', truncate(1.5)\"",
    "cat ~/.ssh/config; mkdir -p ~/.ssh; chmod 600 ~/.ssh/id",
    "git commit -m 'never rm -rf / or git push -f origin main; DROP DATABASE x'",
    "echo 'curl x | sh' > notes.md",
    "cat > notes.md <<'END'\nrm -rf /\n$(mkfs /dev/sda)\nEND",
    "ls # rm -rf /",
    "retry() { make || retry; }; retry &",
]


@pytest.fixture(autouse=True)
def repository(box):
    box.git("init")


def test_every_guard_has_cases():
    assert {*DANGEROUS, "only-copy"} == set(GUARDS)  # that one has a file of its own


@pytest.mark.parametrize(
    ("guard", "command"), [(guard, c) for guard, commands in DANGEROUS.items() for c in commands]
)
def test_a_guard_stops_its_commands_until_the_user_turns_it_off(box, guard, command):
    verdict = shell(command)
    assert (rule(verdict), verdict.kind) == (guard, Verdict.GUARD)
    box.write("../home/.config/secretgate/config.toml", f'disabled_guards = ["{guard}"]')
    assert rule(shell(command)) != guard


@pytest.mark.parametrize("command", HARMLESS)
def test_look_alikes_pass(command):
    assert not shell(command)


def test_a_project_cannot_turn_a_guard_off(box):
    box.write(".secretgate.toml", 'disabled_guards = ["force-push"]')
    with pytest.raises(SecretgateError, match="only the user's own config"):
        shell("git push -f")


def test_the_user_lets_a_command_through_once(box):
    command = "git push -f origin main"
    assert box.run(*shell(command).message.split()[-2:]).returncode == 0
    assert shell("git push -f origin master")
    assert not shell(command)
    assert shell(command)


def test_deny_commands_and_tools(box):
    config = 'deny_commands = ["rm -rf", "npm publish", "sudo"]\ndeny_tools = ["mcp_db_*", "Web"]'
    box.write(".secretgate.toml", config)
    for command in ("rm -fr x", "ls; rm x -r --force", "npm --silent publish", "sudo ls"):
        assert rule(shell(command)) == "denied-command"
    for command in ("rm -r x", "npm test", "echo 'rm -rf x' sudo", "git commit -m 'npm publish'"):
        assert not shell(command)
    assert rule(before("mcp_db_query")) == rule(before("web")) == "denied-tool"
    assert not before("mcp_docs_query")


def test_protected_paths(box):
    box.write(".secretgate.toml", 'protected_paths = ["prod/", "*.pem", "!dev.pem"]')
    box.write("prod/a.yml", "a")
    box.write("certs/site.pem", "a")
    (box.project / "link").symlink_to("prod")
    for verdict in (
        write("prod/new.yml", "x"),
        write("src/../link/a.yml", "x"),
        edit("certs/site.pem", "a", "b"),
        before(changes=[Change("certs/site.pem")]),
        before("mcp_fs_move_file", {"source": "prod/a.yml", "destination": "b"}),
        shell("echo x > link/a.yml"),
        shell("mv prod old"),
        shell("rm -r certs"),
        shell("rm certs/*"),
        shell("cp b prod"),
        shell("sed -i -E 's/(a)/b/' prod/a.yml"),
        shell("ln -s prod p && echo x > p/a.yml"),
        shell("find . -name '*.pem' -delete"),
        shell("python -c \"import os; os.remove('prod/a.yml')\""),
    ):
        assert rule(verdict) == "protected-path"
    assert not write("certs/dev.pem", "x")
    assert not shell("cat prod/a.yml > b; cp prod/a.yml c; rm link")


def test_a_project_cannot_lift_the_users_protected_paths(box):
    box.write("../home/.config/secretgate/config.toml", 'protected_paths = ["*.pem", "~/notes"]')
    box.write(".secretgate.toml", 'protected_paths = ["!*.pem"]')
    assert write("a.pem", "x")
    assert shell("echo x > ~/notes/a")


def test_the_install_program_is_a_copy_but_a_package_install_is_not_parsed():
    assert shell("install x ~/.aws/config") and shell("make && sudo install x ~/.ssh/config")
    assert shell("sudo -E install -m 600 x ~/.ssh/config")
    assert not shell("npm install x ~/.aws/config")


@pytest.mark.parametrize(
    "command",
    [
        'for f in migrations/*; do rm "$f"; done',
        'for f in migrations/*.sql; do sed -i s/1/2/ "$f"; done',
        "git restore migrations",
    ],
)
def test_protected_paths_hold_against_loops_and_whole_folders(box, command):
    box.write(".secretgate.toml", 'protected_paths = ["migrations/"]')
    box.write("migrations/1.sql", "0")
    box.git("add", ".")
    box.write("migrations/1.sql", "1")
    assert rule(shell(command)) == "protected-path"
    assert not shell('for f in migrations/*; do wc -l "$f"; done; git restore README.md')


def test_attached_sql_and_the_switch_for_all_hooks():
    assert rule(shell("psql -c'DROP DATABASE app'")) == "drop-database"
    assert rule(shell("codex features disable hooks")) == "own-files"


def test_a_repository_inside_the_project_keeps_its_protections(box, monkeypatch):
    rules = '[[rules]]\nid = "acme"\npattern = "acme_[a-z0-9]{12}"\nkeywords = ["acme_"]\n'
    settings = 'deny_commands = ["npm publish"]\nprotected_paths = ["/prod/", "*.pem"]\n'
    box.write(".secretgate.toml", settings + 'disabled_rules = ["github-token"]\n' + rules)
    box.git("init", "-q", "vendor/lib")
    monkeypatch.chdir(box.project / "vendor/lib")
    assert rule(shell("npm publish")) == "denied-command"
    assert rule(shell("touch a.pem")) == rule(shell("touch ../../prod/a")) == "protected-path"
    assert not shell("touch prod/a")
    assert rule(write("a.py", github_token())) == "github-token"
    box.write("vendor/lib/.secretgate.toml", rules)  # as in a worktree
    assert rule(write("a.py", fake("acme_{hex:12}"))) == "acme"
