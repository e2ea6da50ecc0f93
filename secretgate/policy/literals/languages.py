"""What we know of each language: its comments, its strings, and where it needs a constant."""

from __future__ import annotations

import re
from typing import NamedTuple

from secretgate.engine.file_kinds import is_code, is_dotenv
from secretgate.policy.literals import quoting
from secretgate.policy.literals.quoting import Quoting, c_like, doubled, escaped, raw
from secretgate.system import paths


class StringSyntax(NamedTuple):
    opening: str  # a pattern
    closing: str  # `{}` stands for the opening's group, as with a here-document's word
    quoting: Quoting
    skips: str = r"\\."  # a pattern for what does not close it
    interpolation: str = ""  # what opens code inside it
    is_multiline: bool = False


class Language(NamedTuple):
    name: str
    comments: str = "(?!)"
    strings: tuple[StringSyntax, ...] = ()
    skips: str = "(?!)"  # other tokens that may hold a quote
    needs_constant: str = "(?!)"  # matches the end of the code before such a place
    is_code: bool = True

    def __hash__(self) -> int:
        return hash(self.name)


_SLASHES, _HASH, _NEVER = r"//[^\n]*|/\*.*?\*/", r"#[^\n]*", "(?!)"
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
_DOLLAR = escaped("$"), r"\$[\w{]"
_BRACES = {"{{": "{", "}}": "}"}, "[{}]"
_CASE = r"\bcase\s+\Z"
_ANNOTATION = r"@[\w.]+\((?:[^()]|\([^()]*\))*\Z"
_CONST = r"\bconst\b[^;\n]*\s*\Z"
_DOUBLE = StringSyntax('"', '"', c_like('"'))
_SINGLE = StringSyntax("'", "'", c_like("'"))
_BARELY_SINGLE = StringSyntax("'", "'", quoting.barely_escaped("'"), is_multiline=True)
# Languages strip a text block's margin in different ways.
_TEXT_BLOCK = StringSyntax('"""', '"""', c_like('"').plus({}, r"\n"), is_multiline=True)
_HEREDOC = StringSyntax(
    r"<<[<~-]?['\"]?([A-Z_a-z]\w*)['\"]?(?=[^\n]*\n)",
    r"\n\s*{}\b",
    quoting.OPAQUE,
    _NEVER,
    "",
    True,
)


def _opaque(opening: str, closing: str) -> StringSyntax:
    return StringSyntax(opening, closing, quoting.OPAQUE, _NEVER, is_multiline=True)


def _python_strings() -> tuple[StringSyntax, ...]:
    strings = []
    for quote in ('"""', "'''", '"', "'"):
        cooked, is_long = quoting.python(quote), len(quote) == 3
        uncooked = raw(quote).plus({}, r"\\\Z" if is_long else r"\\\Z|\n")
        for prefix, how, interpolation in (
            ("[ft]", cooked.plus(*_BRACES), "{"),
            ("r[ft]|[ft]r", uncooked.plus(*_BRACES), "{"),
            ("r|rb|br", uncooked, ""),
            ("b", cooked._replace(code_point=_NEVER), ""),
            ("u|", cooked, ""),
        ):
            opening = rf"(?:\b(?i:{prefix}){'|' * prefix.endswith('|')}){quote}"
            skips = r"\\[^{]|\{\{" if interpolation else r"\\."
            strings.append(StringSyntax(opening, quote, how, skips, interpolation, is_long))
    return tuple(strings)


def _interpolating(how: Quoting, opening: str = "${", quote: str = '"') -> StringSyntax:
    return StringSyntax(quote, quote, how, interpolation=opening, is_multiline=True)


PYTHON = Language("Python", _HASH, _python_strings())
JAVASCRIPT = Language(
    "JavaScript",
    _SLASHES,
    (
        *(StringSyntax(quote, quote, quoting.javascript(quote)) for quote in "\"'"),
        _interpolating(quoting.javascript("`").plus(escaped("$"), r"\$\{"), quote="`"),
    ),
    r"(?:(?<=[=(,:!&|?])|(?<=[=(,:!&|?>] )|(?<=return ))/(?:\\.|\[(?:\\.|[^]\\\n])*]|[^/\\\n[])+/",
    r"\b(?:from|import)\s*\Z|\btype\s+\w+\s*=[^;\n]*\Z|\benum\s+\w+\s*\{[^}]*\Z",
)
GO = Language(
    "Go",
    _SLASHES,
    (_DOUBLE, StringSyntax("`", "`", raw("`"), _NEVER, is_multiline=True)),
    _CHARACTER,
    rf"{_CONST}|\bconst\s*\((?:[^()]|\([^()]*\))*\Z",
)
_RUST = Language(
    "Rust",
    _SLASHES,
    (
        StringSyntax(r'\bb?r(#*)"', '"{}', raw('"'), _NEVER, is_multiline=True),
        StringSyntax(r'(?:\bb)?"', '"', c_like('"'), is_multiline=True),
    ),
    _CHARACTER,
    r"\b(?:const|static)\s+\w+\s*:[^;]*\Z|#\[[^]]*\Z|(?<!vec)!\(\s*\Z",
)
_C = Language(
    "C",
    _SLASHES,
    (_opaque(r'\b\w*R"(\w*)\(', r'\){}"'), _DOUBLE._replace(opening=r'(?:\b(?:u8|[uUL])|@)?"')),
    _CHARACTER,
    r"\b(?:static|constexpr)\b[^;(]*=[^;]*\Z|\]\s*=\s*\Z|(?m:^)[^\s#][^;(\n]*=[^;]*\Z|#define.*\Z",
)
_JAVA = Language("Java", _SLASHES, (_TEXT_BLOCK, _DOUBLE), _CHARACTER, f"{_CASE}|{_ANNOTATION}")
_CSHARP = Language(
    "C#",
    _SLASHES,
    (
        _opaque(r'\$*("{3,})', "{}"),
        StringSyntax(r'(?:\$@|@\$)"', '"', doubled('"').plus(*_BRACES), r'""|\{\{', "{", True),
        StringSyntax('@"', '"', doubled('"'), '""', is_multiline=True),
        StringSyntax(r'\$"', '"', c_like('"').plus(*_BRACES), r"\\.|\{\{", "{"),
        _DOUBLE,
    ),
    _CHARACTER,
    rf"{_CASE}|{_CONST}|(?m:^)\s*\[\w+\([^]]*\Z|[(,]\s*string\??\s+\w+\s*=\s*\Z",
)
_KOTLIN = Language(
    "Kotlin",
    _SLASHES,
    (
        _interpolating(raw('"""').plus({}, _DOLLAR[1]), quote='"""')._replace(skips=_NEVER),
        _interpolating(c_like('"').plus(*_DOLLAR)),
    ),
    _CHARACTER,
    f"{_CONST}|{_ANNOTATION}",
)
_GROOVY = _KOTLIN._replace(
    name="Groovy",
    strings=(_opaque("('''|\"\"\")", "{}"), _KOTLIN.strings[1], _SINGLE),
    skips=_NEVER,
)
_DART = _GROOVY._replace(
    name="Dart",
    strings=(
        _opaque("r?('''|\"\"\")", "{}"),
        *(StringSyntax(rf"\br{quote}", quote, raw(quote), _NEVER) for quote in "\"'"),
        *(_interpolating(c_like(quote).plus(*_DOLLAR), quote=quote) for quote in "\"'"),
    ),
)
_SWIFT = Language(
    "Swift",
    _SLASHES,
    (_opaque('(#+)"', '"{}'), _TEXT_BLOCK, _interpolating(c_like('"'), "\\(")),
    needs_constant=r"\bcase\s+\w+\s*=\s*\Z",
)
_RUBY = Language(
    "Ruby",
    _HASH,
    (
        _HEREDOC,
        *(_opaque(rf"%[qQwWi]?\{pair[0]}", "\\" + pair[1]) for pair in ("()", "[]", "{}")),
        _BARELY_SINGLE,
        _interpolating(c_like('"').plus(escaped("#"), "#[{$@]"), "#{"),
    ),
)
_PHP_DOUBLE = c_like('"')._replace(synonyms={}, code_point=_NEVER).plus(*_DOLLAR)
_PHP = Language(
    "PHP",
    f"{_SLASHES}|{_HASH}",
    (_HEREDOC, _BARELY_SINGLE, _interpolating(_PHP_DOUBLE, "{$")),
    needs_constant=r"\b(?:const\s|(?:public|private|protected|static|var)\s[^;(]*\$)[^;{]*\Z"
    r"|\bfunction\b[^;{]*\Z",
)
_PERL = Language(
    "Perl",
    r"(?<!\$)" + _HASH,
    (_HEREDOC, _BARELY_SINGLE, _interpolating(_PHP_DOUBLE.plus(escaped("@"), r"@\w"), "")),
)
_LUA = Language("Lua", r"--[^\n]*", (_opaque(r"\[(=*)\[", r"\]{}\]"), _DOUBLE, _SINGLE))
_POWERSHELL = Language(
    "PowerShell",
    f"<#.*?#>|{_HASH}",
    (
        _opaque("@(['\"])", r"\n{}@"),
        StringSyntax("'", "'", doubled("'"), "''", is_multiline=True),
        StringSyntax('"', '"', Quoting(escaped('`"$', "`"), unclear='[`"$]'), '`.|""', "$(", True),
    ),
)
_TERRAFORM = Language(
    "Terraform",
    f"{_SLASHES}|{_HASH}",
    (_HEREDOC, _interpolating(c_like('"').plus({}, r"[$%]\{"))),
    needs_constant=r"\bdefault\s*=\s*\Z|\bbackend\s[^}]*\Z",
)
_ANY_STRINGS = (
    _HEREDOC,
    StringSyntax(r"[rRfF]?(\"\"\"|'''|`)", "{}", quoting.UNKNOWN, is_multiline=True),
    StringSyntax(r'\br(#+)"', '"{}', quoting.UNKNOWN),
    StringSyntax(r"(?:\b(?:[rRuUbBLN]{1,2}|u8)|@)?([\"'])", "{}", quoting.UNKNOWN),
)
_OTHER_CODE = Language("this language", rf"(?<!\S)(?:{_SLASHES}|{_HASH})", _ANY_STRINGS)

JSON = Language("JSON", _SLASHES, (StringSyntax('"', '"', quoting.JSON),), is_code=False)
TOML = Language(
    "TOML",
    _HASH,
    (
        _TEXT_BLOCK,
        StringSyntax("'''", "'''", raw("'''").plus({}, r"\n"), _NEVER, is_multiline=True),
        _DOUBLE,
        StringSyntax("'", "'", raw("'").plus({}, r"\n"), _NEVER),
    ),
    is_code=False,
)
XML = Language(
    "XML",
    "<!--.*?-->",
    (StringSyntax(r"<!\[CDATA\[", r"\]\]>", raw("]]>"), _NEVER, is_multiline=True),),
    is_code=False,
)
DOTENV = Language(
    "a dotenv file",
    rf"(?<!\S){_HASH}",
    tuple(
        StringSyntax(rf"(?:(?<==)|(?<== )){quote}", quote, quoting.DOTENV[quote], is_multiline=True)
        for quote in "'\""
    ),
    is_code=False,
)
PROPERTIES = Language("a properties file", r"(?m:^)[ \t]*[#!][^\n]*", is_code=False)
SHELL = Language("a shell script", is_code=False)
YAML = Language("YAML", is_code=False)
COMPOSE = Language("a Compose file", is_code=False)
UNKNOWN = Language("this file", strings=_ANY_STRINGS, is_code=False)

_EXTENSIONS = {
    "py pyi pyw": PYTHON,
    "js jsx mjs cjs ts tsx mts cts": JAVASCRIPT,
    "go": GO,
    "rs": _RUST,
    "c h m": _C,
    "cc cpp cxx hh hpp hxx mm": _C._replace(
        name="C++", needs_constant=r"constexpr[^;]*\Z|\] =\s*\Z"
    ),
    "java": _JAVA,
    "cs": _CSHARP,
    "kt kts": _KOTLIN,
    "groovy gradle jenkinsfile": _GROOVY,
    "dart": _DART,
    "swift": _SWIFT,
    "rb rake gemfile rakefile": _RUBY,
    "php": _PHP,
    "pl pm": _PERL,
    "lua": _LUA,
    "ps1 psm1": _POWERSHELL,
    "tf": _TERRAFORM,
    "json jsonc ipynb": JSON,
    "toml": TOML,
    "xml plist csproj xaml": XML,
    "properties": PROPERTIES,
    "sh bash zsh ksh envrc bashrc zshrc zshenv profile bash_profile zprofile": SHELL,
    "yaml yml": YAML,
}
_INTERPRETERS = {"python": PYTHON, "node": JAVASCRIPT, "ruby": _RUBY, "perl": _PERL, "php": _PHP}


def language_of(path: str, text: str) -> Language:
    name = paths.name(path).lower()
    extension = name.rpartition(".")[2]
    language = next((v for k, v in _EXTENSIONS.items() if extension in k.split()), None)
    if language is YAML and "compose" in name:
        return COMPOSE
    if language:
        return language
    if is_dotenv(path):
        return DOTENV
    if shebang := re.match(r"\ufeff?#!.*?\b(python|node|ruby|perl|php|(?:ba|da|k|z)?sh\b)", text):
        return _INTERPRETERS.get(shebang[1], SHELL)
    return _OTHER_CODE if is_code(path) else UNKNOWN
