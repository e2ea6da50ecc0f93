"""Each shortcut agrees with its public route, and takes that route when a private API is gone."""

import json
import marshal
import os
import re
import subprocess
import sys
from importlib.util import source_hash
from types import SimpleNamespace

import pytest
import regex

from secretgate.startup import bundle, extensions, fast_json, fast_regex, process, regex_programs

VALUES = [None, True, 0, -1.5e30, float("inf"), "", 'é"\\\n\ud800😀', [], {"a": [{"b": None}, 2]}]
SOURCE, TEXT = r"(?i)(?<=a)(?P<secret>\w++)|[é-ü]{2}", "xAbc éü a_9é"


def spans(pattern):
    return [match.regs for match in pattern.finditer(TEXT)]


@pytest.mark.parametrize("c_half", [fast_json._json, None], ids=["private", "public"])
@pytest.mark.parametrize("value", VALUES, ids=ascii)
def test_json(value, c_half, monkeypatch):
    monkeypatch.setattr(fast_json, "_json", c_half)
    assert fast_json.dumps(value) == json.dumps(value)
    assert fast_json.loads(json.dumps(value)) == value
    assert fast_json.loads(f" {json.dumps(value, indent=1)}\n") == value


def test_this_python_takes_the_json_shortcut(monkeypatch):
    monkeypatch.setattr(fast_json, "json", None)
    assert fast_json.dumps(fast_json.loads('{"a": [1]}')) == '{"a": [1]}'


@pytest.mark.parametrize("text", ["", "{", "{} x", '{"a": }', '"\n"'])
def test_bad_json(text):
    with pytest.raises(json.JSONDecodeError):
        fast_json.loads(text)


def test_stored_programs():
    expected = spans(regex.compile(SOURCE, regex.ASCII))
    stored = marshal.loads(marshal.dumps(regex_programs.regex_program(SOURCE)))
    assert stored
    assert spans(fast_regex.load_regex(SOURCE, stored)) == expected
    assert spans(fast_regex.load_re(SOURCE, regex_programs.re_program(SOURCE))) == expected


def test_a_regex_release_with_no_program_or_another_kind(monkeypatch):
    expected = spans(regex.compile(SOURCE, regex.ASCII))
    assert spans(fast_regex.load_regex(SOURCE, None)) == expected
    assert spans(fast_regex.load_regex(SOURCE, (1, 2))) == expected
    monkeypatch.setattr(regex_programs, "compile_regex", lambda source: object())
    assert regex_programs.regex_program(SOURCE) is None


def test_a_python_with_another_compiler_for_re(monkeypatch):
    assert fast_regex.load_re(SOURCE, (1, 2)) is None
    monkeypatch.delattr(re, "_parser")
    assert regex_programs.re_program(SOURCE) is None


def test_the_parser_from_its_packages(monkeypatch):
    quick = extensions.bash_parser().parse(b"a | b").root_node
    monkeypatch.setattr(extensions, "load", None)
    assert str(extensions.bash_parser().parse(b"a | b").root_node) == str(quick)


def test_checksum(monkeypatch):
    monkeypatch.setattr(process, "_imp", SimpleNamespace())
    assert process.checksum(b"a") == source_hash(b"a").hex()


def test_no_bundle_without_the_private_import_machinery(monkeypatch):
    monkeypatch.setattr(bundle, "_imp", SimpleNamespace())
    finders = list(sys.meta_path)
    bundle.activate()
    assert sys.meta_path == finders


def test_environment(monkeypatch):
    monkeypatch.setenv("LATE", "é")
    assert process.environment() == os.environ


@pytest.mark.parametrize(
    "code",
    [
        "del sys.modules['_frozen_importlib']; assert extensions.load('regex', '_regex').compile",
        "del sys.modules['_signal']; process.call_after(0.01, leave); time.sleep(60); 1 / 0",
        "del sys.modules['_signal'].setitimer; process.call_after(0, leave); time.sleep(60); 1 / 0",
    ],
    ids=["extension", "signal", "thread"],
)
def test_routes_that_change_the_process(code):
    start = "import os, sys, time; from secretgate.startup import extensions, process"
    subprocess.run(
        [sys.executable, "-c", f"{start}; leave = lambda: os._exit(0); {code}"], check=True
    )
