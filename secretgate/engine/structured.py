"""Secrets that only a document's structure gives away: Kubernetes Secrets, tables and .pgpass."""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.decoding import decode_base64
from secretgate.engine.finding import Finding
from secretgate.engine.judge import LITERAL, LOOSE, PASSWORD, SECRET, TOKEN, judge_decoded, judged
from secretgate.engine.names import name_kind
from secretgate.engine.place import LINE_LEAD
from secretgate.engine.search import Candidates, Search
from secretgate.engine.values import CLOSING_TAG
from secretgate.rules.pattern import lazy, quick
from secretgate.rules.rule import Rule

_LONGEST_LINE = 4096
_NUMBERED = r"(?: *L?\d+(?:[\t\u2192:-]| ?\|))?[+]?"
_YAML_LINE = quick(
    rf"(?m)^{_NUMBERED}(?:(?P<divider>---)|(?P<indent>-? *)(?P<item>- )?"
    r"""(?P<key>[\w.-]+):[ \t]*["']?(?P<value>[^\r\n]*?)["']?(?: #[^\r\n]*)?\r?$)"""
)
_JSON_PART = lazy(
    r"""(?P<kind>\\*"kind\\*": ?\\*"(?P<type>\w+))"""
    r"""|\\*"(?P<section>data|stringData)\\*": ?\{"""
    r"""(?:\s*\\*"(?P<key>[\w.-]+)\\*": ?\\*"(?P<value>[^"\\\n]*)\\*",?)+"""
)
_BASE64 = quick(r"[A-Za-z0-9+/]+={0,2}$")
_PLAIN_FIELDS = {"user", "username", "host", "hostname", "port", "database", "dbname"}
_PUBLIC_FIELDS = _PLAIN_FIELDS | {"crt", "namespace", "type", "url", "name", "region", "id"}
_PGPASS = quick(
    rf"(?m)^{LINE_LEAD}[\w*./-]+:(?:\d+|\*):[\w*.-]+:[\w*.@-]+:"
    rf"(?P<secret>(?:(?!{CLOSING_TAG})[^\s\"])++)(?:\r?$|<)"
)
_ROW = quick(r"(?P<cells>(?:'[^'\n]*+'|\([^()]*+\)|[^'()])*+)\)(?P<more>,\s*\()?")
_SQL_VALUE = quick(
    r"\s*(?:'(?P<text>[^'\\\r\n]*+)'(?=\s*(?:,|$))|(?:'[^']*+'|\([^()]*+\)|[^,])++)\s*,?"
)
_HEADING = quick(r"""\ufeff?[ "]*[A-Za-z][\w ]{0,40}[ "\r]*$|\s*$""")
_CELL = quick(r"""[ "`]*(?P<value>[^\s"`]+)[ "`\r]*$""")


def in_manifests(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    for section, key, start, end in (*_yaml_entries(search.text), *_json_entries(search.text)):
        value = search.text[start:end]
        if key.lower().replace("_", ".").replace("-", ".").rpartition(".")[2] in _PUBLIC_FIELDS:
            continue
        if section == "stringData" or not _BASE64.match(value):
            yield from judged(search, rule, start, end, PASSWORD, LOOSE)
            continue
        decoded = decode_base64(value).strip()
        confidence, reason = judge_decoded(decoded)
        if not (decoded.isascii() and decoded.isprintable()):
            confidence = None if decoded.startswith("-----BEGIN CERT") else rule.confidence
        search.note(start, rule, f"the decoded value is {reason}")
        if confidence and len(value) > 4:
            yield Finding(((start, end),), rule.id, confidence, PASSWORD)


def _yaml_entries(text: str) -> Iterator[tuple[str, str, int, int]]:
    """(section, key, start, end) for each value of each Secret; `kind` may come after `data`."""
    entries: list[tuple[str, str, int, int]] = []
    fields: set[tuple[int, str]] = set()  # the object's (indent, key) so far
    secret_depth = section_depth = -1
    section = ""
    for line in _YAML_LINE.finditer(text):
        key, indent = line["key"], len(line["indent"] or "") + len(line["item"] or "")
        if section and indent > section_depth:
            entries.append((section, key, *line.span("value")))
            continue
        section = ""
        starts_object = key in ("apiVersion", "kind") and (line["item"] or (indent, key) in fields)
        if line["divider"] or (starts_object and indent <= max(secret_depth, section_depth)):
            yield from entries if secret_depth == section_depth else ()
            entries, fields, secret_depth, section_depth = [], set(), -1, -1
        fields.add((indent, key))
        if key in ("data", "stringData") and not line["value"]:
            section, section_depth = key, indent
        elif key == "kind" and line["value"] == "Secret" and secret_depth < 0:
            secret_depth = indent
    yield from entries if secret_depth == section_depth else ()


def _json_entries(text: str) -> Iterator[tuple[str, str, int, int]]:
    """The same for JSON, where data belongs to the nearest `kind`."""
    parts = list(_JSON_PART.finditer(text))
    for index, part in enumerate(parts):
        if part["section"]:
            kinds = [p for p in parts[max(0, index - 2) : index + 3] if p["kind"]]
            gaps = [max(p.start() - part.end(), part.start() - p.end()) for p in kinds]
            if kinds and kinds[gaps.index(min(gaps))]["type"] == "Secret":
                for key, span in zip(part.captures("key"), part.spans("value"), strict=True):
                    yield part["section"], key, *span


def in_pgpass(search: Search, rule: Rule, _: Candidates) -> Iterator[Finding]:
    for line in _PGPASS.finditer(search.text):
        yield from judged(search, rule, *line.span("secret"), PASSWORD, LITERAL)


def in_columns(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, done = search.text, 0
    for keyword, hit in candidates:
        if keyword < done:
            continue
        low = max(0, keyword - _LONGEST_LINE)
        done = text.find("\n", hit.pos)
        header = text[max(low, text.rfind("\n", low, keyword) + 1) : done]
        separator = max("|\t,", key=header.count)
        headings = header.split(separator)
        if len(headings) < 2 or not all(map(_HEADING.match, headings)) or header[-1] == ",":
            continue
        kinds = [name_kind(heading) for heading in headings]
        while (end := text.find("\n", done + 1)) > 0 or (end := len(text)) > done + 1:
            row = text[done + 1 : end]
            cells, position = row.split(separator), done + 1
            if len(cells) != len(kinds) and (not row or row.strip("+-=|: \r")):
                break
            for cell, kind in zip(cells, kinds, strict=False):
                if (kind or 0) >= TOKEN and (match := _CELL.match(cell)):
                    start, stop = position + match.start("value"), position + match.end("value")
                    kind = PASSWORD if kind == PASSWORD else min(kind or 0, SECRET - 1)
                    yield from judged(search, rule, start, stop, kind, LOOSE)
                position += len(cell) + 1
            done = end


def in_inserts(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text = search.text
    for keyword, hit in candidates:
        opening = text.rfind("(", max(0, keyword - _LONGEST_LINE), keyword)
        column, position = text.count(",", max(opening, 0), keyword), hit.end()
        while opening >= 0 and (row := _ROW.match(text, position, position + _LONGEST_LINE)):
            for cell in list(_SQL_VALUE.finditer(text, *row.span("cells")))[column : column + 1]:
                if cell["text"] and '"' not in cell["text"]:
                    yield from judged(search, rule, *cell.span("text"), PASSWORD, LOOSE)
            position = row.end()
            if not row["more"]:
                break


MATCHERS = {
    "insert": in_inserts,
    "kubernetes": in_manifests,
    "pgpass": in_pgpass,
    "column": in_columns,
}
