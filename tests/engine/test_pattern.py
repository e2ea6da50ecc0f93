"""The interpreter's own matcher, reached without `re`, against `re` itself."""

import re

from secretgate.rules.config import Config
from secretgate.rules.pattern import compile_quick


def test_quick_patterns_are_those_of_re():
    for rule in Config.default().rules():
        quick, public = (
            compile_quick(rule.pattern.pattern),
            re.compile(rule.pattern.pattern, re.ASCII),
        )
        assert quick == public, rule.id
        assert quick.groupindex == public.groupindex


def test_syntax_that_re_lacks_goes_to_regex():
    assert compile_quick(r"(?P<a>x)|(?<=y+)(?P<a>z)").search("yz")["a"] == "z"
