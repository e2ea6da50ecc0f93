from itertools import product

import pytest
from detect_secrets.filters.allowlist import is_line_allowlisted
from detect_secrets.util.code_snippet import get_code_snippet

from secretgate import scan_text
from secretgate.policy.pragmas import has_pragma, pragma_lines
from tests.scan.helpers import private_key
from tests.support import github_token

LINE = f"key = {github_token()}"
ALLOW = "# pragma: allowlist secret"
ALLOW_NEXT = "# pragma: allowlist nextline secret"


def excused(text):
    return [has_pragma(text, finding) for finding in scan_text(text)]


def test_pragmas_mean_what_they_mean_to_detect_secrets():
    comments = ["#{}", "//{}", "/*{} */", "'{}", "--{}", "<!--{} -->", ";{}", "{}", "# see{}"]
    words = ["allowlist secret", "whitelist-secret", "allowlist nextline secret", "allowlist"]
    words += ["allowlist-nextline-secret", "whitelist nextline secret", "Allowlist secret"]
    for comment, lead, word in product(comments, [" pragma: ", "pragma:", " pragma:  "], words):
        pragma = comment.format(lead + word)
        for lines in (["", f"{LINE} {pragma}"], [f"  {pragma}", LINE], [f"x {pragma}", LINE]):
            expected = is_line_allowlisted("a.txt", lines[1], get_code_snippet(lines, 2))
            assert excused("\n".join(lines)) == [expected], lines[0] + pragma


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_pragma_reaches_one_line(newline):
    lines = [LINE, f"{LINE} {ALLOW}", LINE, ALLOW_NEXT, LINE, LINE, f"{LINE} gitleaks:allow", LINE]
    assert excused(newline.join(lines)) == [False, True, False, True, False, True, False]
    assert pragma_lines(newline.join(lines)) == [lines[1], lines[3], lines[6]]
    assert excused(newline.join([ALLOW_NEXT, "", LINE])) == [False]


def test_a_key_is_excused_at_its_header():
    key = private_key()
    assert excused(f"{ALLOW_NEXT}\n{key}{private_key(1)}") == [True, False]
    assert excused(key.replace("\n", f" {ALLOW}\n", 1)) == [True]
    assert excused(f"x {ALLOW}\n{key}") == [False]


@pytest.mark.parametrize(
    "head", [f"a: | {ALLOW}", f"- a: >- {ALLOW}", f"  - |2 {ALLOW}", f"{ALLOW_NEXT}\n  a: |"]
)
def test_a_pragma_covers_the_yaml_block_that_its_line_opens(head):
    block = "".join(f"    {line}\n" for line in [*private_key().splitlines(), "", LINE])
    after = f"{LINE}\n" if head.startswith("a") else f"  {LINE}\n"
    assert excused(f"{head}\n{block}{after}") == [True, True, False]
    assert excused(f"a: b | c {ALLOW}\n{block}") == [False, False]
