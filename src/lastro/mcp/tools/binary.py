"""`binary`."""

from lastro.binary.structure import Access, SlotKind
from lastro.mcp.arguments import Arguments, Count, Place, Word, about
from lastro.mcp.tool import Action, Tool

PAGE_ITEMS = 50


class Binary(Arguments):
    file: Place = about("The executable or library.")
    sha256: str = about("Refuse a file whose hash does not start so.")
    pattern: str = about("Part of a class's name, or a whole one with * and ?.")
    base: Word = about("A class, to keep those that derive from it. For export, the image base that Ghidra uses.")
    kind: SlotKind = about("Only such slots.")
    address: Word = about("A number such as '0x401000', or a name: yours, an export, Class::vftable, Class::slot_3.")
    end: Word = about("Of the range: an address, exclusive, or '+SIZE'.")
    access: Access = about("Only such references.")
    record_bytes: Count = about("Group the references by the fields of records of this size.")
    text: str = about("What the strings hold, in any letter case.")
    referenced: bool = about("Only strings that something refers to.")
    slot: Count = about("The slot that serialises a message, from 0.")
    id_slot: Count = about("The slot that returns its type id. Default: look for one.")
    label: str = about("The name to give.")
    remove: bool = about("Take the address's name away.")
    out: Place = about("The file to write.")
    skip: Count = about("How many items to leave out first.")
    limit: Count = about(f"The most to show; 0 is all. Default: {PAGE_ITEMS}.")


def _paged(name: str, words: str, options: str, summary: str) -> Action:
    return Action(f"binary {name}", f"file {words}", f"{options} skip? limit?", summary, {"limit": PAGE_ITEMS})


BINARY = Tool(
    "binary",
    "Read the structure of an x86 executable, PE or ELF. It is never run. Addresses are at the preferred base, and may "
    "have +OFFSET. If a list has `omitted` items, go on with `skip`. Cite an answer's `evidence` in your finding.",
    Binary,
    {
        "classes": _paged("classes", "pattern?", "base?", "C++ classes, with their bases and vtables."),
        "vtables": _paged("vtables", "pattern?", "kind?", "Every slot of a class's vtables."),
        "which": _paged("which", "address", "", "The function there, and the slots that it serves."),
        "xrefs": _paged(
            "xrefs",
            "address end?",
            "access? record_bytes?",
            "References into a range. Give a table's whole range, as a compiler folds table[7].field into one address.",
        ),
        "strings": _paged("strings", "text?", "referenced?", "Strings, with their references."),
        "disasm": _paged("disasm", "address", "", "The function there, with names."),
        "messages": _paged(
            "messages", "pattern?", "base slot id_slot? out?", "The type id and wire layout of each subclass of `base`."
        ),
        "name": Action(
            "binary name", "file address? label?", "remove?", "Name an address, for good. With none, list the names."
        ),
        "export": Action("binary export", "file", "out base?", "Write the names for Ghidra."),
    },
    shared=("sha256",),
)
