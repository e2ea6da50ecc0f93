import json
import random

import pytest

from secretgate.policy.flattened import MAX_DEPTH
from secretgate.system import SecretgateError
from tests.policy.agent import after, seen
from tests.support import fake, github_token

TOKEN = github_token()
PASSWORD = fake("{alnum:18}", 1)


def test_equal_secrets_look_equal_and_the_rest_is_untouched():
    first, second, third = seen(f"a {TOKEN}\nb {TOKEN}\nc {github_token(1)}").split("\n")
    assert first.startswith("a [REDACTED:github-token:")
    assert first[1:] == second[1:] != third[1:]


def test_the_note_says_what_to_do():
    note = after(TOKEN).reason
    assert all(words in note for words in ("write the whole file", "secretgate move", "T=$("))


def test_structured_output_keeps_its_shape():
    output = {"n": 1, "rows": [{"password": PASSWORD, "user": "mira"}, None], "stdout": TOKEN}
    masked = seen(output)
    assert masked["n"] == 1
    assert masked["rows"][0]["user"] == "mira"
    assert masked["rows"][0]["password"].startswith("[REDACTED:")
    assert TOKEN not in json.dumps(masked)


def test_random_structures_lose_their_secrets_and_nothing_else():
    rng = random.Random(0)

    def build(depth, secret):
        kind = rng.randrange(5 if depth else 3)
        if kind < 3:
            return [f'é\n{secret} "x"', "plain", rng.random()][kind]
        items = [build(depth - 1, secret) for _ in range(rng.randrange(4))]
        return items if kind == 3 else {f"k{n}" * (n * 5 + 1): v for n, v in enumerate(items)}

    mask = seen(TOKEN)
    for seed in range(100):
        rng.seed(seed)
        original = build(4, TOKEN)
        rng.seed(seed)
        assert seen(original) == build(4, mask)


def test_nesting_past_the_limit_is_refused():
    output = TOKEN
    for _ in range(MAX_DEPTH + 2):
        output = [output]
    with pytest.raises(SecretgateError, match="nested"):
        after(output)


@pytest.mark.parametrize("how", [{"reads": ["tests/a.ini"]}, {"command": "cat tests/a.ini"}])
def test_a_test_file_read_by_name_keeps_its_made_up_values(box, how):
    bad_checksum = fake("ghp_{alnum:36}")
    text = f"DB_PASSWORD={PASSWORD}\nA={bad_checksum}\n"
    box.write("tests/a.ini", text)
    assert PASSWORD in seen(text, **how)
    assert bad_checksum not in seen(text, **how)
    assert PASSWORD not in seen(text, command="cat tests/a.ini other.env | sort")


def test_a_pragma_counts_only_in_a_file_read_by_name():
    text = f"T = '{TOKEN}'  # gitleaks" + ":allow\n"
    assert seen(text, reads=["a.py"]) == text
    assert TOKEN not in seen(text, command="curl localhost")


@pytest.mark.parametrize("value", [TOKEN, fake("AKIA{upper:16}"), fake("{alnum:24}")])
def test_no_pragma_shows_the_users_own_secret_whichever_rule_names_it(box, value):
    box.write(".env", f"API_TOKEN={value}\n")
    text = f"T = '{value}'  # gitleaks" + ":allow\n"
    box.write("a.py", text)
    assert value not in seen(text, reads=["a.py"])


def test_the_users_config_can_stop_a_mask(box):
    box.write("../home/.config/secretgate/config.toml", 'disabled_rules = ["github-token"]')
    assert not after(TOKEN)


def test_a_repository_cannot_pose_as_the_user(box, monkeypatch):
    box.write("x/secretgate/config.toml", 'disabled_rules = ["github-token"]')
    monkeypatch.setenv("XDG_CONFIG_HOME", str(box.project / "x"))
    assert after(TOKEN)


def test_known_values_come_from_the_dotenv_files_near_a_file(box):
    box.write("api/.env.local", f"SESSION_SECRET={PASSWORD}\n")
    assert PASSWORD not in seen(f"got {PASSWORD}", reads=["api/out.log"])


@pytest.mark.parametrize(
    "how",
    [
        {"command": "gh auth token"},
        {"command": "cd api && aws --profile x configure get aws_secret_access_key"},
        {"command": "gcloud auth print-access-token 2>/dev/null"},
        {"command": "kubectl get secret db -o jsonpath='{.data.x}' | base64 -d"},
        {"command": "docker compose exec db cat /run/secrets/db"},
        {"command": "printenv DEPLOY_TOKEN"},
        {"reads": ["/run/secrets/db.value"]},
    ],
)
def test_output_that_is_nothing_but_a_secret(how):
    assert seen(f"{PASSWORD}7\n", **how).startswith("[REDACTED:secret-output:")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh auth token", "no oauth token found for github.com"),
        ("aws configure get region", "eu-north-1"),
        ("T=$(gh auth token); git rev-parse HEAD", fake("{hex:40}")),
        ("gh auth token | wc -c", "4100"),
        ("ls /run/secrets/", "db_password"),
        ("cat /run/secrets/db", "cat: /run/secrets/db: No such file or directory"),
    ],
)
def test_other_output_of_such_commands_stays(command, output):
    assert not after(output, command=command)


@pytest.mark.parametrize("name", ["backend/.env", ".dev.vars"])
def test_known_values_come_from_the_projects_parts_too(box, name):
    value = fake("{alnum:18}")
    box.write(name, f"DB_PASSWORD={value}\n")
    assert value not in seen(f"login failed for {value}")


@pytest.mark.parametrize(
    "command",
    ["terraform output db_password", "heroku config:get SECRET_KEY", "jq -r .client_secret a.json"],
)
def test_one_value_asked_for_by_a_secret_name_is_masked(command):
    value = fake("{alnum:20}")
    assert value not in seen(value, command=command)
    assert seen(value, command="jq -r .nextPageToken a.json") == value
