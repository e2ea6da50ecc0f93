"""The library as a program uses it."""

import io
import logging
import sys
from collections import OrderedDict, UserList, namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import secretgate
from tests.support import fake, github_token

TOKEN, PASSWORD = github_token(), fake("{alnum:14}", 3)
Login = namedtuple("Login", "user password")


@dataclass(frozen=True)
class Database:
    port: int
    password: str


class Client:
    def __repr__(self):
        return f"Client({TOKEN})"


def is_masked(text):
    return "[REDACTED:" in text and TOKEN not in text and PASSWORD not in text


@pytest.mark.parametrize(
    "data",
    [
        TOKEN,
        {"db": {"password": PASSWORD, "port": 5432}, 1: None},
        OrderedDict(password=[PASSWORD]),
        {TOKEN: "a key"},
        {(1, TOKEN): 1},
        [{TOKEN}, frozenset([TOKEN]), (TOKEN, 1, 2)],
        [(b"x-api-key", fake("{alnum:24}").encode())],
        bytearray(b"\xff " + TOKEN.encode()),
        Login("mira", PASSWORD),
        Database(5432, PASSWORD),
        SimpleNamespace(db=SimpleNamespace(password=PASSWORD)),
        UserList([TOKEN]),
        {"db_password": {"sensitive": True, "value": PASSWORD}},
        {"env": [{"name": "DB_PASSWORD", "value": PASSWORD}]},
        ["mysql", "--password", PASSWORD, "shop"],
        {"error": OSError(2, "not found", TOKEN)},
        {"values": {"token": TOKEN}.values()},
    ],
    ids=lambda data: type(data).__name__,
)
def test_data_keeps_its_shape_and_the_original_is_untouched(data):
    before, masked = repr(data), secretgate.redact_data(data)
    assert is_masked(repr(masked))
    assert (type(masked), repr(data)) == (type(data), before)
    assert secretgate.redact_data(masked) == masked


def test_clean_data_comes_back_equal():
    data = {"a": [1, 2.5, None, b"\0", ("x", "y")], "user": Login("mira", ""), 3: Client}
    assert secretgate.redact_data(data) == data


def test_data_that_holds_itself_is_refused():
    data = []
    data.append(data)
    with pytest.raises(secretgate.SecretgateError, match="holds itself"):
        secretgate.redact_data(data)


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.addFilter(secretgate.RedactingFilter())
    handler.setFormatter(logging.Formatter("%(message)s %(more)s", defaults={"more": ""}))
    logger = logging.Logger("test")
    logger.addHandler(handler)
    logger.text = handler.stream.getvalue
    return logger


@pytest.mark.parametrize(
    ("arguments", "more"),
    [
        ((f"using {TOKEN}",), ""),
        (("using %s, %d%%", TOKEN, 5), ""),
        (("password=%s", PASSWORD), ""),
        (("as %(password)s", {"password": PASSWORD}), ""),
        (({"password": PASSWORD},), ""),
        (("with %r", Client()), ""),
        (("start",), {"password": PASSWORD}),
        (("start",), Client()),
    ],
)
def test_log_records(log, arguments, more):
    log.warning(*arguments, extra={"more": more})
    assert is_masked(log.text())


def test_a_traceback_and_its_causes(log):
    error = RuntimeError("no connection")
    error.__cause__ = ValueError(f"bad token {TOKEN}")
    log.error("failed", exc_info=error)
    assert is_masked(log.text())
    assert "RuntimeError: no connection" in log.text()


def test_a_clean_record_is_left_as_it_is():
    error = ValueError, ValueError("x"), None
    record = logging.makeLogRecord({"msg": "%s %d", "args": ("GET", 200), "exc_info": error})
    before = dict(vars(record))
    assert secretgate.RedactingFilter().filter(record)
    assert vars(record) == before


def test_a_record_that_cannot_be_formatted_is_withheld(log, capsys):
    log.warning("%d", TOKEN)
    assert "withheld" in log.text()
    assert TOKEN not in log.text() + capsys.readouterr().err


def test_the_callers_own_secrets():
    value, chosen = fake("{alnum:30}", 5), "correct horse"
    scanner = secretgate.Scanner(known=iter([value, chosen, "", None]))
    text = f"a {value} b {value[4:20]} c {chosen} d"
    assert len(scanner.scan_text(text)) == 3
    assert [word for word in scanner.redact_text(text).split() if word[0] != "["] == [*"abcd"]
    assert value not in repr(scanner.redact_data({"note": [value]}))
    with pytest.raises(secretgate.SecretgateError):
        secretgate.Scanner(known=value)


def test_threads_share_a_scanner():
    texts = ["x = 1\n" * (n % 3 * 20_000) + f"db{n}_password = '{PASSWORD}{n}'" for n in range(48)]
    expected = [secretgate.Scanner(known=[PASSWORD]).redact_text(text) for text in texts[:3]]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(secretgate.Scanner(known=[PASSWORD]).redact_text, texts))
    finally:
        sys.setswitchinterval(interval)
    assert results[:3] == expected
    assert all(map(is_masked, results))
