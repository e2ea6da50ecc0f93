"""The features that the engine notes, and the file that weighs them."""

import base64
import random
import re
import string
import tomllib
from collections import defaultdict

import pytest

from secretgate.engine import evidence
from secretgate.engine.evidence import LITERAL, PASSWORD_NAME, SETTING, TOKEN_NAME, Evidence, weigh
from secretgate.engine.value_features import value_features
from secretgate.rules.evidence_files import evidence_file
from tests.engine.support import CASE_FILES, load, passes, paths_of
from tests.support import REPOSITORY, fake, github_token

TABLE = tomllib.loads((REPOSITORY / "patterns/evidence/weights.toml").read_text("utf-8"))


def test_every_weight_is_for_a_feature_that_the_engine_notes():
    source = "".join(path.read_text("utf-8") for path in REPOSITORY.glob("secretgate/engine/*.py"))
    noted = set(re.findall(r'["<](\w+)[">]', source))
    assert {*TABLE["weights"], *TABLE["vetoes"]} <= noted
    paired = {name for first, others in TABLE["together"].items() for name in (first, *others)}
    assert {*paired, *TABLE["strong"], *TABLE["weak"]} <= set(TABLE["weights"])


def test_every_weight_decides_a_case(redact, monkeypatch):
    table = evidence_file("weights")
    cases_by_features = defaultdict(list)
    for case in (case for file in CASE_FILES for seed in range(2) for case in load(file, seed)):
        for path in paths_of(case):
            evidence._combinations.clear()
            redact(case.text, path)
            for features in evidence._combinations:
                cases_by_features[features].append((case, path))
    secret = {features for features in cases_by_features if Evidence(features).confidence}

    def decides(weights, feature):
        with monkeypatch.context() as patch:
            patch.setitem(weights, feature, 0)
            patch.setattr(evidence, "_combinations", {})
            return any(
                not passes(case, redact(case.text, path))
                for features, cases in cases_by_features.items()
                if feature in features
                and bool(Evidence(features).confidence) != (features in secret)
                for case, path in cases
            )

    groups = {"alone": table["weights"], **table["together"]}
    idle = [
        (group, feature)
        for group, weights in groups.items()
        for feature in weights
        if weights[feature] and not decides(weights, feature)
    ]
    assert idle == []


def test_one_bad_sign_is_outweighed_but_a_veto_is_not():
    assert weigh(fake("Harbor{digits:1}Bar!"), (PASSWORD_NAME, SETTING)).confidence == "medium"
    assert weigh("foo-bar-word", (PASSWORD_NAME, SETTING)).confidence is None
    vetoed = weigh(fake("${{alnum:32}}"), (PASSWORD_NAME, SETTING))
    assert (vetoed.confidence, vetoed.explanation()) == (None, "the value is a reference")


def test_an_explanation_adds_up():
    explanation = weigh("tulip7", (TOKEN_NAME, LITERAL)).explanation()
    assert explanation == "scores 4 of the 10 needed (literal +2, mixed +4, short with mixed -2)"


def test_only_a_dotenv_file_shows_that_two_words_are_one_value(values):
    assert values("DB_PASSWORD=Tundra Fox\n", ".env") == ["Tundra Fox"]
    assert values("PGPASSWORD=tundra psql\n", "run.sh") == ["tundra"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("messages_pt.yml", "dialog:\n  %s: '&fPalavra-passe'\n"),
        ("res/values-pt/strings.xml", '<string name="login_%s">Palavra-passe</string>\n'),
    ],
)
def test_a_label_is_no_password_in_a_file_of_translations(values, path, text):
    assert values(text % "password", None)
    assert values(text % "password", path) == []


@pytest.mark.parametrize("template", ["blob:v2:{hex:33}", "blobs:v2:{hex:33}", "blobs:v2:{hex:32}"])
def test_hex_of_any_length_may_follow_a_versioned_prefix(template):
    assert "hexadecimal" in value_features(fake(template))


@pytest.mark.parametrize("size", [31, 32])
def test_hex_before_a_line_break_is_weighed_like_any_other(size):
    assert "hexadecimal" in value_features(fake(f"{{hex:{size}}}") + "\n")


@pytest.mark.parametrize(
    ("path", "template", "least"),
    [
        ("app.py", 'password = "%s"\n', 0.99),
        ("app.yml", "db:\n  password: %s\n", 0.99),
        ("app.js", 'const clientSecret = "%s";\n', 0.98),
        ("app.py", 'token = "%s"\n', 0.7),
        (None, "mysql -u root -p'%s' shop\n", 0.98),
        (None, "DATABASE_URL=postgres://app:%s@db.internal:5432/shop\n", 0.95),
        (None, "curl -u 'ci:%s' https://ci.internal\n", 0.9),
        (None, "jdbc:mysql://db/shop?user=app&password=%s\n", 0.9),
        (None, "A temporary password is generated for root@localhost: %s\n", 0.9),
        (None, "connecting with password: %s now\n", 0.95),
    ],
)
def test_a_password_of_any_symbols_is_found_whole(values, path, template, least):
    rng = random.Random(0)
    alphabet = [c for c in string.printable[:94] if c not in "\"'`\\"]
    passwords = ["".join(rng.choices(alphabet, k=rng.choice([12, 16, 24]))) for _ in range(400)]
    found = ["".join(values(template % password, path)) for password in passwords]
    whole = [len(x) > len(password) - 4 for x, password in zip(found, passwords, strict=True)]
    assert sum(whole) >= least * len(passwords)


def test_the_keys_of_wordpress_are_found_though_they_hold_spaces(values):
    rng = random.Random(0)
    alphabet = [c for c in string.printable[:95] if c not in "\"'`\\"]
    keys = ["".join(rng.choices(alphabet, k=64)) for _ in range(400)]
    found = [values(f"define('AUTH_KEY', '{key}');\n", "wp-config.php") == [key] for key in keys]
    assert sum(found) >= 0.97 * len(keys)


@pytest.mark.parametrize("rest", [",user=mira", ";exit", "),", "}]", "&&make", "|tee"])
def test_syntax_after_a_random_password_is_no_part_of_it(values, rest):
    password = fake("{alnum:16}")
    assert values(f"using password={password}{rest} now\n", None) == [password]


def test_an_entry_of_a_map_on_one_line_ends_before_its_comma(values):
    first, second = fake("Qz7k{alnum:28}", 1), fake("Qz7k{alnum:28}", 2)
    assert values(f"api_keys: {{maps: {first}, mail: {second}}}\n", "a.yml") == [first, second]


def test_a_name_with_several_keywords_counts_under_the_plainest(engine):
    text = fake('http_auth_secret_password = "{alnum:20}"\n')
    assert [finding.rule for finding in engine.scan(text)] == ["password"]


@pytest.mark.parametrize("template", ["keys: [a,%s]", "auth = login(%s)", "token: **%s**"])
def test_syntax_around_a_token_is_no_part_of_it(values, template):
    token = github_token()
    assert values(template % token + "\n", "a.yml") == [token]


def test_a_short_keyword_inside_base85_names_nothing(values):
    rng = random.Random(0)

    def packed():
        return base64.b85encode(rng.randbytes(48)).decode()

    texts = [f"{packed()}#{name}={packed()}\n{packed()}\n" for name in ("pw", "Pwd", "key") * 40]
    assert sum(bool(values(text, None)) for text in texts) <= 6
    password = fake("{alnum:16}")
    assert values(f"SALT={packed()}\nDB_PW={password}\nB={packed()}\n", None)[-1] == password
