"""A column is found under any name of a secret, however its table is drawn."""

import pytest

from tests.support import fake

HEADINGS = (
    *("password", "PASSWORD", "Pass", "pw", "db_pass", "password_plain", "Password*", "passcode"),
    *("Password (temporary)", "Temp password", "secret_key", "SecretKey", "Secret access key"),
    *("private_key", "license_key", "API-Key", "refreshToken", "credential", "psk"),
    *("Kennwort (neu)", "Contraseña temporal", "senha_acesso", "lösenord", "初始密码", "密钥"),
)
# The line of headings, the line under it, and a row.
DRAWINGS = {
    "csv": ("{},{},{}", "", "{},{},{}"),
    "quoted": ('"{}";"{}";"{}"', "", '"{}";"{}";"{}"'),
    "tsv": ("{}\t{}\t{}", "", "{}\t{}\t{}"),
    "markdown": ("| {} | {} | {} |", "|---|---|---|", "| {} | `{}` | {} |"),
    "heavy box": ("┃ {} ┃ {} ┃ {} ┃", "┡━━━╇━━━╇━━━┩", "│ {} │ {} │ {} │"),
    "double line": ("│ {} │ {} │ {} │", "╞═══╪═══╪═══╡", "│ {} │ {} │ {} │"),
    "underlined": ("{:8}{:26}{}", f"------  {'-' * 24}  ----", "{:8}{:26}{}"),
}


@pytest.mark.parametrize("drawing", DRAWINGS)
def test_every_heading_in_every_drawing(redact, drawing):
    top, ruler, row = DRAWINGS[drawing]
    values = [fake("Qx7{alnum:17}", seed) for seed in (1, 2)]
    rows = [row.format("mira", values[0], "blue"), row.format("okafor", values[1], "green")]
    for heading in HEADINGS:
        lines = [top.format("user", heading, "team"), *[ruler] * bool(ruler), *rows]
        masked = redact("\n".join(lines) + "\n")
        assert not any(value in masked for value in values), heading
        assert "okafor" in masked, heading


@pytest.mark.parametrize("heading", ["password", "pw"])
def test_wide_characters_do_not_shift_a_column(redact, heading):
    value = fake("Qx7{alnum:17}")
    assert value not in redact(
        f"姓名    {heading:22}team\n------  {'-' * 20}  ----\n张三    {value}  blue\n"
    )


def test_a_sheet_that_starts_in_a_later_column(redact):
    value = fake("Qx7{alnum:17}")
    assert value not in redact(f"\t\t\tUser\tSecret Key\n\t\t0\tmira\t{value}\n")


@pytest.mark.parametrize("row", ["| DB_PASSWORD | yes | {} | {} |", "api_key   {}   {}"])
def test_a_row_that_a_name_heads(redact, row):
    values = [fake("Qx7{alnum:17}", seed) for seed in (1, 2)]
    masked = redact(row.format(*values) + "\n")
    assert not any(value in masked for value in values)


@pytest.mark.parametrize(
    "text",
    [
        "| Suite | Pass | Fail |\n|---|---|---|\n| Auth0Login | 120 | 3 |\n",
        "PASS  src/a.test.js\nPASS  src/Oauth2Flow.test.js\n",
        "| password | string | Since v2.10, a BCrypt hash |\n",
        "user,password_hint,team\nmira,Rex2019,blue\n",
    ],
)
def test_what_only_looks_so(redact, text):
    assert redact(text) == text
