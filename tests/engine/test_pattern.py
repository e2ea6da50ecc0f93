"""The interpreter's own matcher, reached without `re`, against `re` itself."""

import re
import sys

from secretgate.rules.config import Config
from secretgate.rules.pattern import compile_quick


def test_quick_patterns_are_those_of_re():
    for rule in Config.default().rules():
        source = rule.pattern.pattern
        quick, public = compile_quick(source), re.compile(source, re.ASCII)
        left_to_regex = sys.version_info < (3, 11, 5) and not isinstance(quick, re.Pattern)
        assert left_to_regex or quick == public, rule.id
        assert quick.groupindex == public.groupindex


def test_syntax_that_re_lacks_goes_to_regex():
    assert compile_quick(r"(?P<a>x)|(?<=y+)(?P<a>z)").search("yz")["a"] == "z"
