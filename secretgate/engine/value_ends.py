"""Finds where a value ends, whatever the syntax around it."""

from __future__ import annotations

from secretgate.engine.search import NARROWEST_WRAP
from secretgate.rules.entropy import has_random_symbols, is_scrambled, surprise_with_symbols
from secretgate.rules.pattern import quick

CLOSING_TAG = r"</[A-Za-z][\w:.-]*+>"  # it ends any value that has no closing quote
_OPENING = quick(r"""\\*["'`]""")
# A bare value, by what surrounds it. None crosses an escaped line end or a quote.
IN_TEXT = quick(
    r"""(?:[^\x00-\x20"'`\\<>,;&|()\[\]{}\u3000-\ud7af\uff00-\uffef]"""  # CJK sets no spaces
    r"|(?<=\d)\|(?=[\w.-]{16})|\\/|&(?![\w.;-]+=|&|\s|quot;|apos;)|(?<=[$#%])[({])*+"
)
IN_QUERY = quick(r"""(?:[^\x00-\x20"'`\\<>&#)]|\\/)*+""")
IN_LIST = quick(rf"""(?:[^\x00-\x20"'`\\;<]|\\/|(?!{CLOSING_TAG})<)*+""")
IN_BRACES = quick(r"""(?:[^\x00-\x20"'`\\}]|\}\}){0,1024}+(?=\})""")
IN_STRING = quick(rf"""(?:[^\x00-\x20"\\<]|\\[\\/]|(?!{CLOSING_TAG})<)*+""")
IN_ELEMENT = quick(r"""(?: *+(?!\]\]>)[^\x00-\x20<"\\])*+""")
_WRAPS = rf"(?<=[\w+/-]{{{NARROWEST_WRAP}}})(?=\r?\n)"  # the end of a value's full line
ELEMENT_END = quick(rf"\]\]>|\s{{0,200}}+</|{_WRAPS}")
IN_SETTING = quick(
    rf"(?:[^\x00-\x20\\<\u3000-\u303f\uff00-\uffef]|\\[^\x00-\x20nr]|(?!{CLOSING_TAG})<)*+"
)
# In the quotes that a word processor sets.
TYPESET = quick(r"[\u2018\u201c\u201e\u00ab\u300c]([!-~]++)[\u2019\u201c\u201d\u00bb\u300d]")
_QUOTED = quick(
    rf"""(?x)
    "(?P<double>(?:[^"\\\x00-\x1f]++|\\[^\r\n])*+)"
    |"(?P<unclosed>(?:[^"\\\x00-\x1f<]++|\\[^\r\n]|(?!{CLOSING_TAG})<)*+)(?=[\r\n<]|$)
    |'(?P<single>(?:[^'"\\\x00-\x1f]++|\\[^\r\n]|"(?!\s*[,:\]}}])|''(?!'))*+)'
    |'(?P<wrapped>[\w+/-]++){_WRAPS}
    |`(?P<raw>[^`"\x00-\x20]*+)`
    |(?P<escape>\\++["'])(?P<escaped>(?:[^"'\\\x00-\x1f]++|(?!(?P=escape))\\[^\r\n])*+)(?P=escape)
    """
)
# What follows a string's closing quote, and so shows that a quote did not open one.
_AFTER_STRING = quick(r"[\s,;:)\]}]|[.+%][\s$(]|.*[\s(,][+.]?$|\.\w+\(|\+[\w.()]+\+$")
_WORD = quick(rf"""(?:(?!{CLOSING_TAG})[!#-&(-\[\]-_a-~]){{10,64}}+(?=[\s"'\\<]|\Z)""")
_FURTHER_FIELD = quick(r"[,;&|(][A-Za-z_]{3,}[=:]|^&[a-z]++=")
# What follows a value of some length is likelier to be syntax, so it must look more random.
_STUB, _BITS_AFTER_STUB, _BITS_AFTER_VALUE = 10, -2, 3
_JOINED = quick(r"\+[a-z][\w.]*+(?:\([\w.]*\)|\);?$)")  # "name="+encode(value)


def quoted_span(text: str, opening: int) -> tuple[int, int] | None:
    """The content of the string whose quote, escaped or not, stands at `opening`."""
    match = _QUOTED.match(text, opening)
    if not match or text[match.end() : match.end() + 1].isalnum():
        return None
    start, end = match.span(match.lastgroup or 0)
    content = text[start : min(end, start + 200)]
    if _JOINED.match(content) or (_AFTER_STRING.match(content) and not is_scrambled(content)):
        return None
    while text.endswith(("\\n", "\\r"), start, end) and text[end - 3] != "\\":
        end -= 2
    return start, end


def generated_end(text: str, start: int, end: int) -> int | None:
    """Where a generated password ends, if a symbol of its own would have cut it short at `end`."""
    word = _WORD.match(text, start)
    rest = text[end : word.end()] if word else ""
    if not word or not any(map(str.isalnum, rest)) or _FURTHER_FIELD.search(rest):
        return None
    needed = _BITS_AFTER_STUB if end - start < _STUB else _BITS_AFTER_VALUE
    is_whole = has_random_symbols(word[0]) and surprise_with_symbols(rest) > needed
    return word.end() if is_whole else None


def argument_span(text: str, start: int) -> tuple[int, int] | None:
    """A command's or call's argument, quoted or not."""
    if _OPENING.match(text, start, start + 8):
        return quoted_span(text, start)
    match = IN_TEXT.match(text, start)
    end = match.end() if match else start
    return start, generated_end(text, start, end) or end
