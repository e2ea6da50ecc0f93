import base64
import json
from urllib.parse import quote, quote_plus

import pytest

from secretgate.engine.detector import Detector
from secretgate.engine.known import known_values, parse_dotenv
from secretgate.rules.config import Config
from tests.support import fake

LONG = fake("{alnum:24}")
SHORT = fake("Kelp&{alnum:3} {digits:3}")
SPELLINGS = {
    "bare": lambda value: value,
    "base64": lambda value: base64.b64encode(value.encode()).decode(),
    "base64 at 1": lambda value: base64.b64encode(f":{value}\n".encode()).decode(),
    "base64 at 2": lambda value: base64.b64encode(f"a:{value}!".encode()).decode(),
    "hex": lambda value: value.encode().hex(),
    "percent": lambda value: quote(value, safe=""),
    "form": quote_plus,
    "every byte escaped": lambda value: "".join(f"%{byte:02X}" for byte in value.encode()),
    "json": lambda value: json.dumps(value).replace("&", "\\u0026"),
}


@pytest.mark.parametrize("value", [LONG, SHORT], ids=["long", "short"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_known_value_is_found_however_it_is_spelled(value, spelling):
    engine = Detector(Config.default(), known=known_values([("SHOP_SECRET", value)]))
    findings = engine.scan(f"got {SPELLINGS[spelling](value)} back")
    assert [(finding.rule, finding.confidence) for finding in findings] == [("known-value", "high")]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("DB_PASSWORD", "Tundra!Fox{digits:2}"),
        ("api_key", "{hex:32}"),
        ("TOKEN_STAGING", "{alnum:20}"),
        ("SECRET_KEY_BASE", "{hex:64}"),
        ("BACKUP_PASSPHRASE", "copper lantern orbit fig"),
    ],
)
def test_unusual_values_of_secret_names_qualify(name, template):
    assert fake(template) in known_values([(name, fake(template))])


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("DB_PASSWORD", "myapp_dev"),
        ("DB_PASSWORD", "myapp_development"),
        ("DB_PASSWORD", "Password123!"),
        ("API_KEY", "your-api-key-goes-here"),
        ("API_KEY", "${OTHER_API_KEY_2}"),
        ("SSH_KEY", "/home/mira/.ssh/id_ed25519"),
        ("TOKEN_URL", "https://login.internal/oauth2/token"),
        ("NEXT_PUBLIC_MAPS_KEY", "{alnum:32}"),
        ("SECRET_NAME", "shop-{alnum:16}"),
        ("GIT_COMMIT", "{hex:40}"),
        ("PWD", "/srv/Shop2/releases"),
    ],
)
def test_values_that_could_turn_up_by_chance_do_not(name, template):
    assert known_values([(name, fake(template))]) == set()


def test_the_password_in_an_address_is_known_and_the_address_is_not():
    url = f"postgres://shop:{LONG}%21@db.internal/shop"
    known = known_values([("DATABASE_URL", url), ("MAIN", f"Host=a;Password={LONG[::-1]};Port=1")])
    assert {f"{LONG}%21", f"{LONG}!", LONG[::-1]} <= known
    assert not any("db.internal" in value for value in known)


def test_a_known_value_of_several_lines_keeps_them():
    value = fake("{alnum:20}\n{alnum:20}")
    [finding] = Detector(Config.default(), known={value}).scan(f"x {value} y")
    assert finding.parts == ((2, 22), (23, 43))


def test_thousands_of_known_values():
    values = [fake("{alnum:24}", seed) for seed in range(3000)]
    engine = Detector(Config.default(), known=known_values([("A_TOKEN", v) for v in values]))
    text = " ".join(values[::3])
    assert [finding.value(text) for finding in engine.scan(text)] == values[::3]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_dotenv_syntax(newline):
    lines = [
        "\ufeffA=one",
        "# B=comment",
        "",
        "export C = two words # note",
        "D='keeps # and \\n' # note",
        'E="line\\nbreak \\" \\\\n"',
        'F="first',
        'G=second"',
        "H=",
        "I=a#b=c",
        "not a pair = x",
        "J='never closed",
    ]
    assert parse_dotenv(newline.join(lines)) == [
        ("A", "one"),
        ("C", "two words"),
        ("D", "keeps # and \\n"),
        ("E", 'line\nbreak " \\n'),
        ("F", "first\nG=second"),
        ("H", ""),
        ("I", "a#b=c"),
        ("J", "'never closed"),
    ]
