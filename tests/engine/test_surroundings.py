"""What a tool puts around a text hides none of its secrets, and none of it is masked."""

import json

import pytest

from tests.support import fake

TEXTS = {
    "table": "password,user\n%s,mira\n",
    "late column": "user,first name,last name,street,town,country,telephone,password\n"
    + "mira,Mira,Okafor,12 Harbour Road,Wellington,New Zealand,04 555 0100,%s\n",
    "html": "<tr>\n<th>password</th><th>user</th>\n</tr>\n<tr><td>%s</td>\n<td>mira</td></tr>\n",
    "prompt": "Please use the following password to proceed:\n\n%s\n",
    "block": "api_token: >-\n  %s\n",
    "elements": "<key>APIKey</key>\n<string>%s</string>\n",
    "manifest": "kind: Secret\nstringData:\n  ledger: %s\n",
    "state": '"type": "random_password",\n"name": "db",\n"attributes": {\n"result": "%s"\n',
    "insert": "INSERT INTO users (name, password) VALUES\n('mira', '%s');\n",
}
LINES = {
    "cat -n": "{number:6}\t{line}",
    "grep": "conf/app.txt:{number}:{line}",
    "diff": "+{line}",
    "bat": "{number:4}   │ {line}",
    "compose": "web-1  | {line}",
    "ci": "2026-05-01T10:00:00.1234567Z {line}",
    "syslog": "May  1 10:00:00 box app[812]: {line}",
    "buildkit": "#7 0.412 {line}",
    "kubectl": "[pod/web-7d9/app] {line}",
    "blame": "3f9a2c1d (Mira Lee 2026-05-01 10:00:00 +0200 {number:2}) {line}",
    "pytest": "E       {line}",
    "cat -A": "{line}$",
    "padded": "{line}    ",
}
STRINGS = {
    "json": lambda text: json.dumps({"log": text}),
    "notebook": lambda text: json.dumps({"text": text.splitlines(keepends=True)}, indent=1),
    "repr": lambda text: f"stdout={text!r}",
}
VALUE = fake("Qx7{alnum:21}")


def with_margins(text, form):
    lines = enumerate(text.splitlines(), 1)
    return "".join(form.format(number=number, line=line) + "\n" for number, line in lines)


def assert_only_the_value_is_found(engine, text, name):
    assert [finding.value(text) for finding in engine.scan(text)] == [VALUE], name


@pytest.mark.parametrize("tool", LINES)
def test_margins(engine, tool):
    for name, text in TEXTS.items():
        assert_only_the_value_is_found(engine, with_margins(text % VALUE, LINES[tool]), name)


@pytest.mark.parametrize("quoting", STRINGS)
def test_a_whole_text_in_one_string(engine, quoting):
    for name, text in TEXTS.items():
        assert_only_the_value_is_found(engine, STRINGS[quoting](text % VALUE), name)


def test_a_long_table_is_read_to_its_end(redact):
    values = [fake("Qx7{alnum:21}", seed) for seed in range(400)]
    table = "user,password\n" + "".join(f"mira,{value}\n" for value in values)
    for text in with_margins(table, LINES["compose"]), STRINGS["json"](table):
        masked = redact(text)
        assert not any(value in masked for value in values)


def test_two_tools_in_one_output(redact):
    other = fake("Zr7{alnum:21}", 2)
    text = with_margins(TEXTS["prompt"] % VALUE, LINES["ci"])
    masked = redact(text + with_margins(TEXTS["block"] % other, LINES["compose"]))
    assert VALUE not in masked
    assert other not in masked


def test_a_weak_setting_in_a_log(redact):
    assert "sparrow" not in redact("web-1  | db_password=sparrow\n")
    message = "web-1  | password: mistyped\n"
    assert redact(message) == message
