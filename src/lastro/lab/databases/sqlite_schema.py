"""Describes a SQLite database's schema by its effect, so that two spellings of one schema are equal.

The names of indices, constraints and triggers are left out, and a declared type counts only by its affinity.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from lastro.lab.program_output import COLUMN, VIEW

Fetch = Callable[[str], Iterable[tuple[Any, ...]]]
_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|('(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|[\w.]+|[<>=!|]+|\S)""", re.DOTALL
)
_SYNONYMS = {"==": "=", "!=": "<>"}
_AFFINITIES = {"INT": "integer", "CHAR|CLOB|TEXT": "text", "BLOB|^$": "blob", "REAL|FLOA|DOUB": "real", "": "numeric"}
"""In the order of SQLite's rules."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def describe_schema(fetch: Fetch, tables: Iterable[str]) -> dict[str, dict[str, str]]:
    """By the name of a table or a view, each of its properties."""
    objects = list(fetch("SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"))
    definitions = {name: _tokens(text) for kind, name, _, text in objects if kind != "trigger"}
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name in tables:
        found[name] += [
            *_columns(fetch, name),
            *_indices(fetch, name, definitions),
            *_foreign_keys(fetch, name),
            *_clauses(definitions[name]),
        ]
    for kind, name, table, text in objects:
        if kind == "view":
            found[name].append((VIEW, " ".join(_after(name.lower(), definitions[name]))))
        elif kind == "trigger":
            body = " ".join(_after(name.lower(), _tokens(text))).replace(" for each row ", " ")
            found[next((each for each in found if each.lower() == table.lower()), table)].append(("triggers", body))
    return {
        name: {key: "; ".join(sorted({text for each, text in pairs if each == key})) for key, _ in pairs}
        for name, pairs in found.items()
    }


def _columns(fetch: Fetch, table: str) -> Iterator[tuple[str, str]]:
    for _, name, declared, is_required, default, rank in fetch(f"PRAGMA table_info({quoted(table)})"):
        affinity = next(each for pattern, each in _AFFINITIES.items() if re.search(pattern, declared.upper()))
        # Only a key that is declared exactly so numbers new rows by itself.
        is_serial = rank and declared.upper() == "INTEGER"
        value = " ".join(_tokens(default or "null"))
        words = [affinity, *["key"] * bool(is_serial), *["not null"] * bool(is_required and not rank)]
        yield COLUMN + name, " ".join([*words, *["default", value] * (value != "null")])


def _indices(fetch: Fetch, table: str, definitions: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for _, name, is_unique, origin, is_partial in fetch(f"PRAGMA index_list({quoted(table)})"):
        columns = [column for _, _, column in fetch(f"PRAGMA index_info({quoted(name)})")]
        if is_partial or None in columns:
            text = " ".join(_after("on", definitions[name])[1:])
        else:
            text = f"({', '.join(sorted(columns) if is_unique else columns)})"
        if origin != "pk":
            yield "unique constraints" if is_unique else "indices", text


def _foreign_keys(fetch: Fetch, table: str) -> Iterator[tuple[str, str]]:
    for _, rank, parent, column, target, on_update, on_delete, _ in fetch(f"PRAGMA foreign_key_list({quoted(table)})"):
        key = (each[1] for each in fetch(f"PRAGMA table_info({quoted(parent)})") if each[5] == rank + 1)
        text = f"{column} references {parent}({target or next(key, '')}) on update {on_update} on delete {on_delete}"
        yield "foreign keys", re.sub(r" on \w+ no action", "", text.lower())


def _clauses(tokens: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What only the text of a table's definition shows."""
    for at, token in enumerate(tokens):
        if token == "check" and tokens[at + 1] == "(":
            yield "checks", " ".join(_in_brackets(tokens[at + 1 :]))
        elif token == "autoincrement" or (token == "strict" and ")" not in tokens[at:]):
            yield "options", token
        elif token in ("collate", "conflict") and tokens[at + 1] not in ("binary", "abort"):
            yield "options", f"{token} {tokens[at + 1]}"


def _tokens(text: str) -> list[str]:
    """Without comments, the quotes around names, or differences of case outside strings."""
    found = filter(None, _TOKEN.findall(text))
    return [each if each[0] == "'" else _SYNONYMS.get(each, each.strip('"`[]').lower()) for each in found]


def _after(token: str, tokens: list[str]) -> list[str]:
    return tokens[tokens.index(token) + 1 :] if token in tokens else tokens


def _in_brackets(tokens: Sequence[str]) -> Sequence[str]:
    """Those between the first, which opens a bracket, and the one that closes it."""
    depth = 0
    for at, token in enumerate(tokens):
        if not (depth := depth + (token == "(") - (token == ")")):
            return tokens[1:at]
    return tokens
