"""`lastro binary`."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from lastro.binary.queries.answers import Answer, Page, option
from lastro.binary.structure import Access, SlotKind
from lastro.cli.common.options import FILE, PATH
from lastro.cli.common.output import json_option, say, warn
from lastro.core.names import printable

if TYPE_CHECKING:
    from lastro.binary.analysis import Binary

COUNT = click.IntRange(0, 2**31)


@click.group()
def binary() -> None:
    """Read the structure of an x86 executable, PE or ELF. It is never run.

    An ADDRESS is a number at the preferred base, or a name, such as one of yours, an export, Class::vftable or
    Class::slot_3. Either may have +OFFSET.

    \b
    Examples:
      lastro binary classes legacy.exe Message
      lastro binary xrefs legacy.exe 0x5a1000 +0x400
    """


def _query(page_size: int | None) -> Callable[[Callable[..., Answer]], click.Command]:
    """Makes a command of a function that takes the binary, then a page if it has any, then its own arguments."""

    def register(ask: Callable[..., Answer]) -> click.Command:
        @wraps(ask)
        def run(file: Path, sha256: str | None, as_json: bool, **given: Any) -> int:
            from lastro.binary.analysis import with_binary

            if given.get("out"):
                from lastro.cli.common.overwrite_guard import Guard

                Guard([file]).check_file(given["out"])
            paging = [*option("--skip", given.get("skip") or None), *option("--limit", given.get("limit"))]
            if page_size:
                limit = given.pop("limit")
                given["page"] = Page(given.pop("skip"), page_size if limit is None and not as_json else limit or None)
            return with_binary(
                file,
                lambda opened: _show(opened, ask(opened, **given), paging, as_json=as_json),
                sha256=sha256,
                report=lambda what: click.echo(printable(what), err=True),
            )

        if page_size:
            limit_help = f"The most to show; 0 is all. Default: {page_size}, or all with --json."
            run = click.option("--limit", type=COUNT, metavar="N", help=limit_help)(run)
            run = click.option("--skip", type=COUNT, default=0, metavar="N", help="How many to leave out first.")(run)
        run = click.option("--sha256", metavar="HASH", help="Refuse a file whose hash does not start so.")(run)
        return binary.command()(click.argument("file", type=PATH)(json_option(run)))

    return register


def _show(opened: Binary, answer: Answer, paging: list[str], *, as_json: bool) -> int:
    """A packed or truncated file proves nothing by what it lacks, so its answer is inconclusive."""
    from lastro.binary.evidence import evidence

    command, warnings = click.get_current_context().command.name or "", opened.outline.warnings
    cited = {} if command in ("name", "export") else {"evidence": evidence(opened, command, [*paging, *answer.words])}
    warn(warnings)
    if as_json:
        # On one line, since indenting every slot of a large library would take longer than finding them.
        click.echo(json.dumps(answer.document | {"sha256": opened.sha256, "warnings": warnings} | cited))
    else:
        say({}, [*map(printable, answer.lines), *(f"cite as: {each}" for each in cited.values())], as_json=False)
    return 3 if warnings and cited else 0


@_query(50)
@click.argument("pattern", required=False)
@click.option("--base", metavar="CLASS", help="Only those that derive from it.")
def classes(opened: Binary, page: Page, pattern: str | None, base: str | None) -> Answer:
    """List the classes, with their bases and vtables. PATTERN is part of a name, or a whole one with * and ?."""
    from lastro.binary.queries.classes import list_classes

    return list_classes(opened, page, pattern, base)


@_query(100)
@click.argument("pattern", required=False)
@click.option("--kind", type=click.Choice(get_args(SlotKind), case_sensitive=False), help="Only such slots.")
def vtables(opened: Binary, page: Page, pattern: str | None, kind: str | None) -> Answer:
    """List every slot of a class's vtables. PATTERN is as for `classes`, but a whole name means that class alone."""
    from lastro.binary.queries.classes import list_vtables

    return list_vtables(opened, page, pattern, kind)


@_query(25)
@click.argument("address")
def which(opened: Binary, page: Page, address: str) -> Answer:
    """Say what is at an address: the function, each slot that it serves, and what installs those vtables."""
    from lastro.binary.queries.which import which
    from lastro.binary.symbols import resolve

    return which(opened, page, resolve(opened, address))


@_query(40)
@click.argument("start")
@click.argument("end", required=False)
@click.option("--access", type=click.Choice(get_args(Access), case_sensitive=False), help="Only such references.")
@click.option("--record-bytes", type=click.IntRange(1, 2**31), metavar="N", help="Group by fields of such records.")
def xrefs(
    opened: Binary, page: Page, start: str, end: str | None, access: str | None, record_bytes: int | None
) -> Answer:
    """List the references into a range, from code and data. END is exclusive, or +SIZE.

    Scan a table's whole range: a compiler folds table[7].field into one address.
    """
    from lastro.binary.queries.xrefs import Span, xrefs
    from lastro.binary.symbols import resolve

    first = resolve(opened, start)
    last = None if end is None else resolve(opened, hex(first) + end if end.startswith("+") else end, is_end=True)
    return xrefs(opened, page, Span(first, last, access, record_bytes))


@_query(40)
@click.argument("text", required=False)
@click.option("--referenced", is_flag=True, help="Only those that something refers to.")
def strings(opened: Binary, page: Page, text: str | None, referenced: bool) -> Answer:
    """List the strings that hold TEXT, in any letter case, with their references."""
    from lastro.binary.queries.strings import list_strings

    return list_strings(opened, page, text, referenced=referenced)


@_query(200)
@click.argument("address")
def disasm(opened: Binary, page: Page, address: str) -> Answer:
    """Disassemble the function at an address, with the names of classes, slots, imports and strings."""
    from lastro.binary.queries.disasm import disasm
    from lastro.binary.symbols import resolve

    return disasm(opened, page, resolve(opened, address))


@_query(60)
@click.argument("pattern", required=False)
@click.option("--base", metavar="CLASS", required=True, help="What the messages derive from.")
@click.option("--slot", type=COUNT, required=True, metavar="N", help="The slot that serialises one, from 0.")
@click.option("--id-slot", type=COUNT, metavar="N", help="The slot that returns its type id. Default: look for one.")
@click.option("--out", type=FILE, help="The layout file to write, with every message.")
def messages(
    opened: Binary, page: Page, pattern: str | None, base: str, slot: int, id_slot: int | None, out: Path | None
) -> Answer:
    """Recover the type id and the wire layout of each subclass of a message class. PATTERN is as for `classes`."""
    from lastro.binary.queries.messages import messages

    return messages(opened, page, pattern, base, slot, id_slot, out)


@_query(None)
@click.argument("address", required=False)
@click.argument("label", required=False)
@click.option("--remove", is_flag=True, help="Take the address's name away.")
def name(opened: Binary, address: str | None, label: str | None, remove: bool) -> Answer:
    """Give an address a name, which is kept in the workspace by the file's hash. With neither, list the names."""
    from lastro.binary.queries.names import give_name, list_names
    from lastro.binary.symbols import resolve

    if address is None and not remove:
        return list_names(opened)
    if address is None or (label is None) != remove:
        raise click.UsageError("give an ADDRESS, and either a LABEL or --remove")
    return give_name(opened, resolve(opened, address), label)


@_query(None)
@click.option("--out", type=FILE, required=True, help="The text file to write.")
@click.option("--base", metavar="ADDRESS", help="Where Ghidra has put the image, if not at its preferred base.")
def export(opened: Binary, out: Path, base: str | None) -> Answer:
    """Write your names, and those of vtables and slots, for Ghidra's ImportSymbolsScript.py."""
    from lastro.binary.queries.export import export

    return export(opened, out, base)
