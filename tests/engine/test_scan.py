import pytest

from secretgate.engine import formats
from secretgate.engine.detector import Detector
from secretgate.engine.file_kinds import is_dotenv, is_illustrative
from secretgate.rules.config import Config
from secretgate.system import SecretgateError
from secretgate.system.locations import Locations
from tests.engine.support import in_bulk
from tests.support import fake, github_token

TOKEN = github_token()


def configured(text, **options):
    locations = Locations()
    return Detector(Config.of(locations, {locations.project_config: text}), **options)


def own_rule(pattern, words='keywords = ["acme"]'):
    return f"[[rules]]\nid = \"acme\"\n{words}\npattern = '{pattern}'\n"


def summary(findings):
    return [(finding.rule, finding.confidence) for finding in findings]


@pytest.mark.parametrize("lead", ["", " ", "_", "\\n", "%20", "%3D", "\x1b[32m", "\\u0022", "令牌"])
def test_a_prefix_counts_after_a_boundary(values, lead):
    assert values(lead + TOKEN) == [TOKEN]


def test_a_prefix_inside_a_word_does_not(values):
    assert values("x" + TOKEN) == []


def test_a_token_that_outgrew_its_format_is_masked_whole(engine):
    text = f"{TOKEN}_v2-x."
    assert [finding.value(text) for finding in engine.scan(text)] == [text[:-1]]


def test_a_failed_checksum_lowers_confidence(engine):
    assert summary(engine.scan(fake("ghp_{alnum:36}"))) == [("github-token", "medium")]


def test_the_more_specific_rule_names_a_finding(engine):
    text = fake("API_KEY=sk-or-v1-{hex:64}")
    assert summary(engine.scan(text)) == [("openrouter-api-key", "high")]


@pytest.mark.parametrize(
    ("template", "confidence"),
    [
        ("{alnum:16}", "medium"),
        ("Kelp{digits:3}!x", "medium"),
        ("ledger", "low"),
        ("ledger123", "low"),
    ],
)
def test_only_a_password_that_could_be_real_is_sure_enough_to_block(engine, template, confidence):
    findings = engine.scan("POSTGRES_PASSWORD: " + fake(template), "compose.yaml")
    assert summary(findings) == [("password", confidence)]


def test_a_bare_word_is_a_value_in_settings_and_a_variable_in_code(values):
    line = " = ".join(["password", "tulip"])
    assert (values(line, "app.ini"), values(line, "app.py")) == (["tulip"], [])


def test_our_masks_are_no_findings_but_a_forged_one_hides_nothing(values):
    assert values("DB_PASSWORD=[REDACTED:password:0123abcd]") == []
    assert values(f"[REDACTED:{TOKEN}:0123abcd]") == [TOKEN]


def test_a_disabled_rule_finds_nothing():
    assert Detector(Config.default(), disabled=["github-token"]).scan(TOKEN) == []


def test_deny_words_match_in_any_case_and_only_on_request(box):
    settings, text = 'deny_words = ["Yoichiro", "größe"]', "İ YOICHIRO yoichirO GRÖßE"
    engine = configured(settings, deny_words=True)
    found = engine.scan(text)
    assert [finding.value(text) for finding in found] == text.split()[1:]
    assert in_bulk(engine).scan(text.encode(), None) == (text, found)
    assert configured(settings).scan(text) == []


def test_an_own_rule_takes_its_keyword_anywhere_on_the_line(box):
    engine = configured(own_rule(r"\d{4}-\d{4}"))
    text = f"1111-2222 {'.' * 600} AcMe\n3333-4444\n"
    found = engine.scan(text)
    assert [finding.value(text) for finding in found] == ["1111-2222"]
    assert in_bulk(engine).scan(text.encode(), "a.py")[1] == found


def test_a_catastrophic_own_pattern_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(formats, "_USER_SECONDS", 0.05)
    with pytest.raises(SecretgateError, match="rule acme: pattern: too slow"):
        configured(own_rule(r"acme(?:a|aa)+(?:a|aa)+\d")).scan("acme" + "a" * 3000)


def test_random_strings_are_found_only_on_request(engine):
    text = fake("value = '{alnum:40}'\nchecksum = '{hex:64}'\nname = 'a_long_ordinary_identifier'")
    assert engine.scan(text) == []
    assert summary(Detector(engine.config, entropy=True).scan(text)) == [("high-entropy", "low")]


def test_bulk_does_not_decode_a_clean_file(engine):
    bulk = in_bulk(engine)
    assert bulk.scan(b"rows.sort(key=len)\npassword = form.password\n", "app.py") == ("", [])


def test_ten_thousand_secrets(values):
    tokens = [github_token(seed) for seed in range(10_000)]
    assert values("\n".join(tokens)) == tokens


@pytest.mark.parametrize(
    "unit",
    [
        "key",
        "password=",
        '"',
        "\\",
        "%41",
        "eyJ-",
        "MIIEowIBAAKCAQEA",
        "END PRIVATE KEY---",
        "QUFB",
    ],
)
def test_a_text_made_of_one_keyword_is_clean(engine, unit):
    assert engine.scan(unit * (100_000 // len(unit))) == []


@pytest.mark.parametrize(
    ("path", "illustrative", "dotenv"),
    [
        ("src/app.py", False, False),
        ("src/contest/latest.py", False, False),
        (".env.production", False, True),
        ("deploy/prod.ENV", False, True),
        ("src/.env.ts", False, False),
        (".env.example", True, True),
        ("tests/data.json", True, False),
        ("pkg/login_test.go", True, False),
        ("web/login.spec.ts", True, False),
        ("Shop.Tests/Login.cs", True, False),
        ("src/LoginTest.java", True, False),
        ("README.md", True, False),
        ("docs_src/login.py", True, False),
    ],
)
def test_what_a_file_name_says(path, illustrative, dotenv):
    assert (is_illustrative(path), is_dotenv(path)) == (illustrative, dotenv)


def test_a_masked_value_is_masked_again_where_nothing_names_it(redact):
    value = fake("{alnum:20}")
    assert value not in redact(f'use("{value}"); password = "{value}"\nconnect("bob", "{value}")')
    assert redact("DB_PASSWORD=myapp_dev1\nusing myapp_dev1").endswith("using myapp_dev1")
