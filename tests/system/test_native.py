"""Each shortcut agrees with the public route."""

import hashlib
import json
import marshal
import os
import random

import pytest
import regex

from secretgate.system import native, paths

VALUES = [None, True, 0, -1.5e30, float("inf"), "", 'é"\\\n\ud800😀', [], {"a": [{"b": None}, 2]}]


@pytest.mark.parametrize("value", VALUES, ids=ascii)
def test_json(value):
    assert native.format_json(value) == json.dumps(value)
    assert native.parse_json(json.dumps(value)) == value
    assert native.parse_json(f" {json.dumps(value, indent=1)}\n") == value


@pytest.mark.parametrize("text", ["", "{", "{} x", '{"a": }', '"\n"'])
def test_bad_json(text):
    with pytest.raises(json.JSONDecodeError):
        native.parse_json(text)


def test_digest():
    assert (
        native.digest(b"a", 4, b"k") == hashlib.blake2b(b"a", digest_size=4, key=b"k").hexdigest()
    )


def test_a_stored_regex_program():
    source, text = r"(?i)(?<=a)(?P<secret>\w++)|[é-ü]{2}", "xAbc éü a_9é"
    stored = native.regex_from_program(marshal.loads(marshal.dumps(native.regex_program(source))))
    public = regex.compile(source, regex.ASCII)
    assert [m.regs for m in stored.finditer(text)] == [m.regs for m in public.finditer(text)]


def test_paths(box):
    (box.project / "a/b").mkdir(parents=True)
    (box.project / "link").symlink_to("a/b")
    rng = random.Random(0)
    for _ in range(300):
        name = "/".join(rng.choices(["a", "b", "link", ".", "..", "missing"], k=rng.randint(1, 7)))
        assert paths.absolute(name) == os.path.realpath(name)
        assert paths.lexical(name, "/x/y") == os.path.normpath(f"/x/y/{name}")
