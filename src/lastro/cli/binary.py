"""`lastro binary`: queries on an executable file."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from lastro.binary.queries.results import QueryResult, ResultPage, option
from lastro.binary.structure import Access, SlotKind
from lastro.cli.common.options import FILE, PATH
from lastro.cli.common.output import json_option, print_json_text, print_lines, warn
from lastro.core.names import printable
from lastro.mcp import catalogue
from lastro.mcp.declarations import (
    NUMBER_OR_TEXT,
    Offer,
)

if TYPE_CHECKING:
    from lastro.binary.analysis import Binary

COUNT = click.IntRange(0, 2**31)
TOOL_PAGE_ITEMS = 50
_ADDRESS_HELP = (
    "A number at the preferred base, such as 0x401000, or a name: one of yours, an export, Class::vftable or "
    "Class::slot_3. Either may have +OFFSET."
)
_LIMIT_HELP = "The most items to show; 0 shows all."

pattern_argument = click.argument(
    "pattern", required=False, help="Part of a class's name, or a whole name with * and ?."
)
address_argument = click.argument("address", type=NUMBER_OR_TEXT, help=_ADDRESS_HELP)


@click.group()
def binary() -> None:
    """Read the structure of an x86 executable, PE or ELF. It is never run.

    \b
    Examples:
      lastro binary classes legacy.exe Message
      lastro binary xrefs legacy.exe 0x5a1000 +0x400
    """


def _query(page_size: int | None, name: str | None = None) -> Callable[[Callable[..., QueryResult]], click.Command]:
    """Makes a command of a function that takes the binary, a page if there is a `page_size`, and its own arguments."""

    def register(query: Callable[..., QueryResult]) -> click.Command:
        @wraps(query)
        def run(file: Path, sha256: str | None, as_json: bool, **given: Any) -> int:
            from lastro.binary.analysis import with_binary

            if given.get("out"):
                from lastro.cli.common.overwrite_guard import OverwriteGuard

                OverwriteGuard([file]).check_file(given["out"])
            paging = [*option("--skip", given.get("skip") or None), *option("--limit", given.get("limit"))]
            if page_size:
                limit = given.pop("limit")
                given["page"] = ResultPage(
                    given.pop("skip"), page_size if limit is None and not as_json else limit or None
                )
            return with_binary(
                file,
                lambda opened: _print_result(opened, query(opened, **given), paging, as_json=as_json),
                sha256=sha256,
                report=lambda what: click.echo(printable(what), err=True),
            )

        if page_size:
            limit_help = f"{_LIMIT_HELP} Default: {page_size}, or all with --json."
            run = click.option("--limit", type=COUNT, metavar="N", help=limit_help)(run)
            run = click.option("--skip", type=COUNT, default=0, metavar="N", help="How many items to skip first.")(run)
        run = click.option("--sha256", metavar="HASH", help="Refuse the file unless its SHA-256 starts with this.")(run)
        return binary.command(name)(
            click.argument("file", type=PATH, help="The executable or library.")(json_option(run))
        )

    return register


def _offer_paged(action: str, items: int = TOOL_PAGE_ITEMS, **settings: Any) -> Offer:
    """With --json a list is whole by default, which is too much for an agent."""
    limit_help = f"{_LIMIT_HELP} Default: {items}."
    return Offer(catalogue.BINARY, action, defaults={"limit": items}, descriptions={"limit": limit_help}, **settings)


def _print_result(opened: Binary, answer: QueryResult, paging: list[str], *, as_json: bool) -> int:
    """Returns the exit status. A packed or truncated file may hide what was asked for, so it is inconclusive."""
    from lastro.binary.evidence import evidence

    command, warnings = click.get_current_context().command.name or "", opened.outline.warnings
    cited = (
        {}
        if command in ("name", "struct", "export")
        else {"evidence": evidence(opened, command, [*paging, *answer.words])}
    )
    warn(warnings)
    if as_json:
        # On one line, since indenting every slot of a large library would take longer than finding them.
        print_json_text(json.dumps(answer.document | {"sha256": opened.sha256, "warnings": warnings} | cited))
    else:
        print_lines([*map(printable, answer.lines), *(f"cite as: {each}" for each in cited.values())])
    return 3 if warnings and cited else 0


@_offer_paged("classes")
@_query(50)
@pattern_argument
@click.option("--base", type=NUMBER_OR_TEXT, metavar="CLASS", help="Only classes that derive from this one.")
def classes(opened: Binary, page: ResultPage, pattern: str | None, base: str | None) -> QueryResult:
    """List the C++ classes, with their bases and vtables."""
    from lastro.binary.queries.classes import list_classes

    return list_classes(opened, page, pattern, base)


@_offer_paged("vtables", summary="List the slots of classes' vtables.")
@_query(100)
@pattern_argument
@click.option("--kind", type=click.Choice(get_args(SlotKind), case_sensitive=False), help="Only slots of this kind.")
def vtables(opened: Binary, page: ResultPage, pattern: str | None, kind: str | None) -> QueryResult:
    """List every slot of the matching classes' vtables. A whole name matches only that class."""
    from lastro.binary.queries.classes import list_vtables

    return list_vtables(opened, page, pattern, kind)


@_offer_paged("which")
@_query(25)
@address_argument
def which(opened: Binary, page: ResultPage, address: str) -> QueryResult:
    """Show what is at an address, the vtable slots that point to it, and the findings that cite it."""
    from lastro.binary.queries.address_lookup import which
    from lastro.binary.symbols import resolve

    def citing(addresses: range, label: str | None) -> list[dict[str, Any]]:
        from lastro.memory.store import KnowledgeStore

        if not ((knowledge := KnowledgeStore.find()).folder / "findings").is_dir():
            return []
        from lastro.memory.address_citations import findings_citing
        from lastro.memory.index import with_index

        return with_index(knowledge, lambda index: findings_citing(index, addresses, label, opened.sha256))

    return which(opened, page, resolve(opened, address), citing)


@_offer_paged("xrefs", renamed={"start": "address"})
@_query(40)
@click.argument("start", type=NUMBER_OR_TEXT, help=_ADDRESS_HELP)
@click.argument(
    "end", type=NUMBER_OR_TEXT, required=False, help="The end of the range: an address, which is excluded, or +SIZE."
)
@click.option(
    "--access", type=click.Choice(get_args(Access), case_sensitive=False), help="Only references of this kind."
)
@click.option(
    "--record-bytes",
    type=click.IntRange(1, 2**31),
    metavar="N",
    help="Group the references by the fields of records of this size.",
)
def xrefs(
    opened: Binary, page: ResultPage, start: str, end: str | None, access: str | None, record_bytes: int | None
) -> QueryResult:
    """List the references into a range of addresses, from code and data.

    Give a table's whole range, since a compiler folds table[7].field into one address.
    """
    from lastro.binary.queries.xrefs import AddressRange, xrefs
    from lastro.binary.symbols import resolve

    first = resolve(opened, start)
    last = None if end is None else resolve(opened, hex(first) + end if end.startswith("+") else end, is_end=True)
    return xrefs(opened, page, AddressRange(first, last, access, record_bytes))


@_offer_paged("strings")
@_query(40)
@click.argument("text", required=False, help="Only strings that contain this, in any letter case.")
@click.option("--referenced", is_flag=True, help="Only strings that something refers to.")
def strings(opened: Binary, page: ResultPage, text: str | None, referenced: bool) -> QueryResult:
    """List the strings, with their references."""
    from lastro.binary.queries.strings import list_strings

    return list_strings(opened, page, text, referenced=referenced)


@_offer_paged("disasm", summary="Disassemble a function.")
@_query(200)
@address_argument
def disasm(opened: Binary, page: ResultPage, address: str) -> QueryResult:
    """Disassemble the function at an address, with the names of classes, slots, imports and strings."""
    from lastro.binary.queries.disasm import disasm
    from lastro.binary.symbols import resolve

    return disasm(opened, page, resolve(opened, address))


@_offer_paged("decompile", items=400, summary="Show a function as pseudo-C.")
@_query(400)
@address_argument
def decompile(opened: Binary, page: ResultPage, address: str) -> QueryResult:
    """Show a function as pseudo-C.

    It has your names and types, and imports, strings and constants. This needs the package flatline, and says how to
    install it.
    """
    from lastro.binary.queries.decompile import decompile
    from lastro.binary.symbols import resolve

    return decompile(opened, page, resolve(opened, address))


@_offer_paged("functions")
@_query(100)
@click.argument("pattern", required=False, help="Part of a name, or a whole name with * and ?.")
@click.option("--imports", is_flag=True, help="Only the imports.")
@click.option(
    "--sort", type=click.Choice(("address", "size", "callers"), case_sensitive=False), help="Default: by address."
)
def functions(opened: Binary, page: ResultPage, pattern: str | None, imports: bool, sort: str | None) -> QueryResult:
    """List the functions and imports."""
    from lastro.binary.queries.functions import list_functions

    return list_functions(opened, page, pattern, sort, only_imports=imports)


@_offer_paged("calls", summary="List a function's or import's callers and callees.")
@_query(100)
@address_argument
@click.option("--only", type=click.Choice(("callers", "callees"), case_sensitive=False), help="List only these.")
def calls(opened: Binary, page: ResultPage, address: str, only: str | None) -> QueryResult:
    """List a function's or import's callers and callees.

    Calls through thunks, the PLT and the import table count as calls of the function that they lead to.
    """
    from lastro.binary.queries.calls import calls
    from lastro.binary.symbols import resolve

    return calls(opened, page, resolve(opened, address), only)


@_offer_paged("bytes")
@_query(64, "bytes")
@address_argument
@click.option("--type", "kind", metavar="TYPE", help="Such as f32, ptr[8], Player or text. Default: as declared.")
@click.option("--count", type=click.IntRange(1, 2**31), metavar="N", help="How many values, or else bytes.")
def show_bytes(opened: Binary, page: ResultPage, address: str, kind: str | None, count: int | None) -> QueryResult:
    """Show the bytes or typed values at an address."""
    from lastro.binary.queries.values import show_values

    return show_values(opened, page, address, kind, count)


@_offer_paged("search")
@_query(40)
@click.argument(
    "value", type=NUMBER_OR_TEXT, help="A number, or bytes in hexadecimal with ?? for any, as in '8b ?? 08'."
)
@click.option("--type", "kind", metavar="TYPE", help="Such as i16, f32, bytes or text. Default: by the value's form.")
def search(opened: Binary, page: ResultPage, value: str, kind: str | None) -> QueryResult:
    """Find a constant or bytes in code and data."""
    from lastro.binary.queries.search import search

    return search(opened, page, value, kind)


search.context_settings["ignore_unknown_options"] = True  # So that a negative number is a value.


@_offer_paged("messages")
@_query(60)
@pattern_argument
@click.option(
    "--base", type=NUMBER_OR_TEXT, metavar="CLASS", required=True, help="The class that the messages derive from."
)
@click.option(
    "--slot", type=COUNT, metavar="N", help="The vtable slot that serialises a message, from 0. Default: search for it."
)
@click.option(
    "--id-slot", type=COUNT, metavar="N", help="The slot that returns a message's type id. Default: search for it."
)
@click.option("--out", type=FILE, help="Write the layout of every message to this file.")
def messages(
    opened: Binary,
    page: ResultPage,
    pattern: str | None,
    base: str,
    slot: int | None,
    id_slot: int | None,
    out: Path | None,
) -> QueryResult:
    """Recover the type id and the wire layout of each subclass of a message class."""
    from lastro.binary.queries.messages import messages

    return messages(opened, page, pattern, base, slot, id_slot, out)


@_offer_paged("name", summary="Name, type or comment an address, or list the names.")
@_query(200)
@click.argument("address", type=NUMBER_OR_TEXT, required=False, help=_ADDRESS_HELP)
@click.argument("label", required=False, help="The name to give it.")
@click.option("--size", type=NUMBER_OR_TEXT, metavar="BYTES", help="The size of data that has no type.")
@click.option("--type", metavar="TYPE", help="The type of data, such as i32, f32[3], Player* or Player[16].")
@click.option("--signature", metavar="TEXT", help="A function's, such as 'i32 thiscall (Unit* this, f32 damage)'.")
@click.option("--comment", metavar="TEXT", help="A comment, which disasm and decompile show.")
@click.option("--remove", is_flag=True, help="Remove the address's name, with all that was said of it.")
def name(
    opened: Binary, page: ResultPage, address: str | None, label: str | None, remove: bool, **details: str | None
) -> QueryResult:
    """Name or describe an address, or list the names.

    The workspace keeps them, by the file's hash. What you leave out stays as it is, and an empty value is cleared.
    """
    from lastro.binary.queries.names import give_name, list_names
    from lastro.binary.symbols import resolve

    given = {key: value for key, value in {"name": label, **details}.items() if value is not None}
    if address is None and not (remove or given):
        return list_names(opened, page)
    if address is None or bool(given) == remove:
        raise click.UsageError("give an ADDRESS, and either --remove, or a LABEL or what else to say of it")
    return give_name(opened, resolve(opened, address), given or None)


@_offer_paged("struct")
@_query(20)
@click.argument("structure", required=False, help="The structure's name.")
@click.argument(
    "fields",
    nargs=-1,
    help="Each is NAME:TYPE@OFFSET, or NAME:TYPE to follow the one before. It may replace one of its name or offset.",
)
@click.option("--size", type=NUMBER_OR_TEXT, metavar="BYTES", help="Its size, if it goes on after the last field.")
@click.option("--remove", is_flag=True, help="Remove the fields with these names, or else the structure.")
def struct(
    opened: Binary, page: ResultPage, structure: str | None, fields: tuple[str, ...], size: str | None, remove: bool
) -> QueryResult:
    """Declare a structure or add fields, or list them.

    \b
    Example:
      lastro binary struct legacy.exe Player score:i32@4 level:i16 --size 24
    """
    from lastro.binary.queries.names import declare_structure, list_structures, remove_from_structure

    if not (fields or remove or size is not None):
        return list_structures(opened, page, structure)
    if structure is None or (remove and size is not None):
        raise click.UsageError("give a STRUCTURE, and --size or --remove but not both")
    if remove:
        return remove_from_structure(opened, structure, fields)
    return declare_structure(opened, structure, fields, size)


@Offer(catalogue.BINARY, "export", summary="Write the names for Ghidra.")
@_query(None)
@click.option("--out", type=FILE, required=True, help="The text file to write.")
@click.option(
    "--base", type=NUMBER_OR_TEXT, metavar="ADDRESS", help="The image base in Ghidra, if it is not the preferred base."
)
def export(opened: Binary, out: Path, base: str | None) -> QueryResult:
    """Write your names, and those of vtables and slots, for Ghidra, with a script that imports them."""
    from lastro.binary.queries.export import export

    return export(opened, out, base)
