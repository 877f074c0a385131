"""Random copybooks and values, written by a compiled COBOL program, read back equal and give the same bytes."""

import subprocess
from decimal import Decimal
from itertools import count, product
from random import Random

import pytest

from lastro.core.layout_settings import RecordFormat
from lastro.records.building import build_record
from lastro.records.layout import RecordLayout
from lastro.records.record_file import RecordFile

COPYBOOKS, RECORDS = 12, 4
USAGES = ["", "", "COMP-3", "PACKED-DECIMAL", "COMP", "BINARY", "COMP-5"]
SIGNS = ["", "SIGN LEADING", "SIGN IS TRAILING SEPARATE", "LEADING SEPARATE CHARACTER"]
EDITED = {  # Each with its whole digits, its decimal places and whether it has a sign.
    "ZZ,ZZ9.99": (5, 2, False),
    "ZZZ.ZZ": (3, 2, False),
    "-ZZZ9": (4, 0, True),
    "ZZ9.9+": (3, 1, True),
    "$$,$$9.99CR": (4, 2, True),
    "$**,***.99DB": (5, 2, True),
    "***.**": (3, 2, False),
    "+(5)9": (5, 0, True),
    "--,--9.999": (4, 3, True),
    "++++.++": (3, 2, True),
    "$Z,ZZ9-": (4, 0, True),
    "99/99/99": (6, 0, False),
    "999B999": (6, 0, False),
    "ZZ9V99": (3, 2, False),
    "9(4) BLANK WHEN ZERO": (4, 0, False),
}
PROGRAM = """\
IDENTIFICATION DIVISION. PROGRAM-ID. WRITER.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
{selects}
DATA DIVISION. FILE SECTION.
{files}
PROCEDURE DIVISION.
{statements}
STOP RUN.
"""


def number(random, whole, places, is_signed):
    digits = random.choice(
        [0, 10 ** (whole + places) - 1, *(random.randrange(10**n) for n in range(1, whole + places + 1))]
    )
    return f"{Decimal(-digits if is_signed and random.random() < 0.5 else digits).scaleb(-places):f}"


def draw_field(random):
    """Its clauses, and a function that draws a value."""
    kind, whole, places = random.random(), random.randint(1, 11), random.choice([0, 0, 2, 5])
    if kind < 0.15:
        clauses = f"PIC X({whole}){random.choice(['', ' JUSTIFIED RIGHT'])}"
        return clauses, lambda: "".join(random.choices("ABZ019az-", k=random.randint(1, whole)))
    if kind < 0.4:
        picture = random.choice(list(EDITED))
        return f"PIC {picture}", lambda: number(random, *EDITED[picture])
    if kind < 0.45:
        return "PIC 999PP", lambda: str(random.randrange(1000) * 100)
    is_signed, usage = random.random() < 0.7, random.choice(USAGES)
    picture = f"{'S' * is_signed}9({whole}){f'V9({places})' * bool(places)}"
    sign = random.choice(SIGNS) if is_signed and not usage else ""
    return f"PIC {picture} {usage} {sign}", lambda: number(random, whole, places, is_signed)


def draw_items(random, names, level, tables):
    """The entries, and each field's name with its table sizes and its function."""
    entries, fields = [], []
    for _ in range(random.randint(2, 5)):
        name, times = f"F-{next(names)}", random.choice([0, 0, 0, 2]) * (len(tables) < 2)
        occurs, inner = f" OCCURS {times} TIMES" * bool(times), [*tables, times] if times else tables
        if level < 15 and random.random() < 0.3:
            below = draw_items(random, names, level + 5, inner)
            entries += [f"{level:02} {name}{occurs}.", *below[0]]
            fields += below[1]
        elif random.random() < 0.1:
            entries.append(f"{level:02} FILLER PIC X({random.randint(1, 4)}).")
        else:
            clauses, draw = draw_field(random)
            entries.append(f"{level:02} {name} {clauses}{occurs}.")
            entries += [f"{level:02} R-{name} REDEFINES {name} PIC X."] * (not times and random.random() < 0.2)
            fields.append((name, inner, draw, clauses.startswith("PIC X")))
    return entries, fields


def draw_file(random, names, folder, index):
    """Writes a copybook. Returns the statements that write its file, and the values of each record."""
    entries, fields = draw_items(random, names, 5, [])
    is_variable, counter, table = index % 3 == 0, f"N-{index}", f"T-{index}"
    entries += [
        f"05 {counter} PIC 99 COMP-3.",
        f"05 {table} PIC S999 OCCURS 1 TO 5 DEPENDING ON {counter}.",
    ] * is_variable
    (folder / f"C{index}.cpy").write_text("\n".join([f"01 REC-{index}.", *entries, ""]))
    statements, records = [f"OPEN OUTPUT FILE-{index}"], []
    for _ in range(RECORDS):
        values, used = {}, random.randint(1, 5)
        own = [(counter, [], str(used).strip, False), (table, [used], lambda: number(random, 3, 0, True), False)]
        statements += [f"MOVE 5 TO {counter}"] * is_variable + [f"MOVE SPACES TO REC-{index}"]
        for name, tables, draw, is_text in fields + own * is_variable:
            for indices in product(*(range(1, times + 1) for times in tables)):
                value = values[name + "".join(f"[{each}]" for each in indices)] = draw()
                subscripts = f"({', '.join(map(str, indices))})" * bool(indices)
                statements.append(f"MOVE {repr(value) if is_text else value} TO {name} {subscripts}")
        statements.append(f"WRITE REC-{index}")
        records.append(values)
    return [*statements, f"CLOSE FILE-{index}"], records


@pytest.mark.parametrize(
    "seed, dialect, options",
    [(1, "gnucobol", []), (2, "gnucobol", []), (3, "ibm", ["-fsign=EBCDIC", "-fbinary-size=2-4-8"])],
)
def test_what_cobol_writes_reads_back_equal(need, tmp_path, seed, dialect, options):
    random, names = Random(seed), count()
    if dialect == "ibm":  # On a mainframe, COMP-5 is big-endian.
        random.choice = lambda items, choose=random.choice: choose([each for each in items if each != "COMP-5"])
    drawn = [draw_file(random, names, tmp_path, index) for index in range(COPYBOOKS)]
    source = PROGRAM.format(
        selects="\n".join(f'SELECT FILE-{index} ASSIGN TO "{index}.dat".' for index in range(COPYBOOKS)),
        files="\n".join(f"FD FILE-{index}.\nCOPY C{index}." for index in range(COPYBOOKS)),
        statements="\n".join(line for statements, _ in drawn for line in statements),
    )
    (tmp_path / "writer.cbl").write_text(source)
    subprocess.run([need("cobc"), "-x", "-free", "-j", *options, "writer.cbl"], cwd=tmp_path, check=True)
    for index, (_, expected) in enumerate(drawn):
        settings = RecordFormat(copybook=f"C{index}.cpy", dialect=dialect, framing="fixed" if index % 3 else "gnucobol")
        layout = RecordLayout(settings, tmp_path, "ascii")
        records = list(RecordFile(layout, (tmp_path / f"{index}.dat").read_bytes()).records())
        for record, values in zip(records, expected, strict=True):
            assert {name: each for name, each in layout.read(record).items() if "FILLER" not in name} == values
            assert build_record(layout, values) == record
