import pytest

from secretgate import redact_text
from secretgate.engine.file_kinds import is_illustrative
from secretgate.engine.variables import candidates, is_distinctive, secret_in
from secretgate.rules.config import Config
from tests.support import fake


@pytest.mark.parametrize(
    ("name", "template", "distinctive"),
    [
        ("DB_PASSWORD", "⟦Tundra!Fox{digits:2}⟧", True),
        ("DB_PASSWORD", " ⟦tulip⟧ ", False),
        ("DB_PASSWORD", "⟦ledger_development⟧", False),
        ("api_key", "⟦{hex:32}⟧", True),
        ("MISTRAL_KEY", "⟦{alnum:32}⟧", True),
        ("HASH_SALT", "⟦{alnum:32}⟧", True),
        ("BACKUP_PASSPHRASE", "⟦copper lantern orbit fig⟧", True),
        ("DATABASE_URL", "postgres://shop:⟦{alnum:20}⟧@db.internal/shop", True),
        ("MAIN", "Host=a;Password=⟦{alnum:20}⟧;Port=1", True),
        ("DSN", "shop:⟦{alnum:20}⟧@tcp(db:3306)/shop", True),
    ],
)
def test_a_variable_that_holds_a_secret(name, template, distinctive):
    before, secret, after = fake(template).replace("⟧", "⟦").split("⟦")
    pair = name, before + secret + after
    assert candidates([("HOME", "/home/mira"), pair], Config.default()) == [pair]
    assert secret_in(*pair) == (len(before), len(before + secret))
    assert is_distinctive(secret) == distinctive


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("API_KEY", "your-api-key-goes-here"),
        ("SSH_AUTH_SOCK", "/tmp/ssh-{alnum:12}/agent.1234"),
        ("TERM_SESSION_ID", "{uuid}"),
        ("SONAR_PROJECT_KEY", "acme-shop-api-backend"),
        ("NEXT_PUBLIC_MAPS_KEY", "{alnum:32}"),
        ("DATABASE_URL", "postgres://shop:${PASSWORD}@db.internal/shop"),
        ("PWD", "/srv/Shop2/releases"),
    ],
)
def test_a_variable_that_holds_none(name, template):
    assert secret_in(name, fake(template)) is None


def test_only_a_class_is_an_integration_test():
    assert is_illustrative("src/LoginIT.java")
    assert not any(map(is_illustrative, ["cfg/REDDIT.env", "AUDIT.py", "myIT.env"]))


@pytest.mark.parametrize("tag", ["out", "bash-stdout", "ns:out.1"])
@pytest.mark.parametrize(
    "line",
    [
        "API_KEY={alnum:20}",
        'API_KEY="{alnum:20}',
        "password: {alnum:20}",
        "Host=a;Password={alnum:20}",
        "db:5432:shop:mira:{alnum:20}",
        "mysql -p{alnum:20}",
    ],
)
def test_a_mask_leaves_a_closing_tag(line, tag):
    end = f"</{tag}><err></err>"
    masked = redact_text(f"<{tag}>A=1\n{fake(line)}{end}")
    assert "[REDACTED:" in masked
    assert masked.endswith("]" + end)
