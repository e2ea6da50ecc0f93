"""What tools put before each line of a text, as the sources of patterns."""

from __future__ import annotations

_TIME = r"\d\d:\d\d:\d\d"
LOGGED = (
    r"[\w.-]*?[-_]\d++ ++\| ",  # Compose
    r"#\d++ \d++\.\d++ ",  # BuildKit
    r"\[[\w./:-]++\] ",  # kubectl logs --prefix, and many a task runner
    r"E(?: {3,7}|$)",  # pytest
    rf"\d{{4}}-\d\d-\d\dT{_TIME}[\d.]*+Z ",  # CI, and docker logs --timestamps
    rf"[A-Z][a-z]{{2}} [ \d]\d {_TIME} [\w.-]++ [^\s:]++: ",  # syslog
    rf"\^?[\da-f]{{7,40}}+ [^\n(]{{0,200}}+\([^\n)]{{1,80}} {_TIME} [-+]\d{{4}} ++\d++\) ",  # blame
)
NEXT_LINE = r"(?:\r?\n|(?:\\r)?\\n)[^\n\\]{0,100}?"  # a break, escaped or not, and any margin
LINE_NUMBER = r" *L?\d+(?:[\t\u2192:-]| *+[|\u2502])"
GREP = r"[\w./-][^\s:,;]{0,200}?\.\w{1,12}+(?::\d++:|-\d++-)"
# Before a line of a file: its number, grep's name of the file, a diff's sign or a quote's.
LINE_PREFIX = (
    rf"""\ufeff?(?:[^\s"':=]+:(?:\d+:)?(?!\s*\w+ )|[^\s"':=]+-\d+-|{LINE_NUMBER})?[-+<>]?"""
)
