"""The db tables: their containers, their exports, and edits as spreadsheets save them."""

import csv
import io
import json
import random
import re
import struct

import pytest
from pipeline_tools import assert_damage_is_handled, exported, opened, put, report_of

from lastro.originals.empire_earth.tables.schemas import LISTS, ROW_COUNTS, schemas_of, table_names
from lastro.pipelines import BadInputError, Options
from lastro.pipelines.commands.import_edits import import_edits

SCHEMAS = [schema for name in sorted(table_names()) for schema in schemas_of(name)]
SIGNALLING_NAN = bytes.fromhex("0100807f")
TENTH = struct.pack("<f", 0.1)
RECORD_BYTES = (
    "objects 1948/1960 techtree 268/272 events 108 effects 68/88 family 380 weapontohit 132 upgrade 240 "
    "civilization 416/600 civpowers 152 premadecivs 120 gamevariant 276 world 28 startingresources 132 unitset 184 "
    "unitbehavior 124 aiunittargeting 160 cpbehavior 56 animals 272 areaeffect 188 calamity 236 graphics 716 "
    "gfxeffects 232 sounds 132 ambientsounds 152 music 196 buttons 224 colortable 168 terrain 204 terraintype 128 "
    "terraingraytextures 120 cliffterrain 124 randommap 132 uiforms 268 uicontrols 860 uiback 308 uifonts 128 "
    "uicontrolevents 116 uiformevents 116 uihotkey 124"
)
"""As published."""


def count(number):
    return struct.pack("<I", number)


def noise(schema, generator):
    """A table of random bytes, put together without the writer."""

    def row():
        texts = [generator.randbytes(generator.randrange(9)) for _ in schema.texts]
        fixed = generator.randbytes(schema.fixed.itemsize)
        length = generator.randrange(3)
        fixed = fixed[:-4] + count(length) + generator.randbytes(4 * length) if schema.table in LISTS else fixed
        return b"".join(count(len(text)) + text for text in texts) + fixed

    if schema.table == "dbtechtree":
        return b"".join(count(nodes) + b"".join(row() for _ in range(nodes + 1)) for nodes in (2, 0, 1))
    start = b"" if schema.table in ROW_COUNTS else count(10) * (schema.table == "dbrandommap") + count(3)
    return start + b"".join(row() for _ in range(ROW_COUNTS.get(schema.table, 3)))


def label(text):
    return (text + b"\0junk").ljust(100, b"\xcc")


def tech(name, tech_id, sources=(), prerequisite=0, factor=TENTH):
    row = bytearray(label(name) + bytes(168))
    struct.pack_into("<ii", row, 100, tech_id + 7, tech_id)
    struct.pack_into("<i", row, 148, 50)
    struct.pack_into("<i", row, 156, prerequisite)
    row[228:236] = factor + SIGNALLING_NAN
    struct.pack_into("<i", row, 264, len(sources))
    return bytes(row) + struct.pack(f"<{len(sources)}i", *sources)


def tree(club=b"=Club", sources=(1,), **more):
    first = tech(b"Prehistoric", 0) + tech(club, 1000, sources, **more) + tech(b"007", 1001, prerequisite=1000)
    return count(2) + first + count(1) + tech(b"Stone", 1) + tech(b"Axe", 2000, prerequisite=4444)


def objects(*names):
    rows = [bytearray(label(name) + bytes(1848)) for name in names]
    offset = schemas_of("dbobjects")[0].fixed.fields["index"][1]
    for index, row in enumerate(rows):
        struct.pack_into("<i", row, offset, index)
    return count(len(rows)) + b"".join(rows)


def family(name, index):
    return label(name) + struct.pack("<ii68i", index + 1, index, *range(68))


FAMILIES = count(3) + family(b"Sword", 0) + b"\xcc" * 380 + family(b"Bow", 2)


@pytest.fixture
def reimport(tmp_path):
    """Exports a table, lets `edit` change the rows of its CSV, saves them as asked, and gives the imported bytes."""

    def run(name, data, edit=lambda rows: None, save=None):
        _, out = exported(tmp_path, {name: data})
        rows = list(csv.reader(io.StringIO((out / f"{name}.csv").read_bytes().decode("utf-8-sig"), newline="")))
        edit(rows)
        (tmp_path / "edited.csv").write_bytes((save or saved)(rows))
        import_edits(tmp_path / "in" / name, [tmp_path / "edited.csv"], tmp_path / "new.dat", Options())
        return (tmp_path / "new.dat").read_bytes()

    return run


def saved(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def saved_in_germany(rows):
    """Semicolons, decimal commas, a byte-order mark, six digits of a long number, and no guarding apostrophe."""

    def cell(text):
        if not re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d+)?", text):
            return text.removeprefix("'")
        return f"{float(text):.{6 if 'e' in text or ('.' in text and abs(float(text)) < 1) else 11}G}".replace(".", ",")

    return saved([[*map(cell, row), ""] for row in rows] + [[""] * 5], ";", "utf-8-sig")


def setting(position, heading, cell):
    def edit(rows):
        rows[position + 1][rows[0].index(heading)] = cell

    return edit


def test_every_record_has_its_published_size():
    sizes = {name: "/".join(str(each.fixed.itemsize) for each in schemas_of(name)) for name in table_names()}
    assert sizes == {f"db{name}": size for name, size in re.findall(r"(\w+) ([\d/]+)", RECORD_BYTES)}


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda schema: f"{schema.table}-{schema.edition}")
def test_any_bytes_are_written_back_and_survive_both_exports(schema, tmp_path):
    name, data = f"{schema.table}.dat", noise(schema, random.Random(1))
    manifest, out = exported(tmp_path, {name: data}, pipelines=("db",))
    assert manifest.files[0].identical
    assert json.loads((out / f"{name}.json").read_bytes())["edition"] == schema.edition
    for suffix in ("csv", "json"):
        assert import_edits(tmp_path / "in" / name, [out / f"{name}.{suffix}"], tmp_path / "new", Options())[
            "identical"
        ]


@pytest.mark.parametrize("name", ["dbtechtree", "dbsounds", "dbcivilization", "dbrandommap"])
def test_damage_is_handled(name, tmp_path):
    assert_damage_is_handled(tmp_path, f"{name}.dat", noise(schemas_of(name)[-1], random.Random(2)))


def test_a_table_that_fits_neither_edition_says_so_for_both(tmp_path):
    error = report_of(tmp_path, "dbobjects.dat", count(2**31) + bytes(1948)).error
    assert "at offset 4 (rows): expected 2,147,483,648 records of 1,948 bytes, but found only 1,948" in error
    assert "as aoc" in error


def test_padding_unknown_fields_and_junk_are_not_counted_as_understood(tmp_path):
    report = report_of(tmp_path, "dbrandommap.dat", count(10) + count(1) + bytes(8) + label(b"Plains") + bytes(24))
    assert (report.size, report.opaque_bytes) == (140, 4 + 93 + 24)


def test_a_byte_is_traced_to_its_field(tmp_path):
    assert opened(tmp_path, "dbfamily.dat", FAMILIES).parsed.fields.name_at(4 + 760 + 108 + 9) == "rows[2].percent[2]"


def test_links_are_resolved_and_one_that_dangles_is_a_warning(tmp_path):
    files = {"DB/dbtechtree.dat": tree(), "DB/DBObjects.dat": objects(b"Tree", b"Barracks")}
    manifest, out = exported(tmp_path, files, pipelines=("db",))
    rows = json.loads((out / "db/dbtechtree.dat.json").read_bytes())["rows"]
    assert (rows[1]["label"], rows[1]["cost_food"], rows[1]["sources (read only)"]) == ("=Club", 50, ["Barracks"])
    assert rows[1]["other_source_cost_factor"][:2] == [0.1, "nan"]
    assert rows[2]["prerequisites (read only)"][0] == "=Club"
    assert manifest.verdict == "pass"
    assert "prerequisites of row 4 is 4444, which leads nowhere" in manifest.files[1].warnings


def test_no_cell_of_the_csv_is_a_formula(tmp_path):
    _, out = exported(tmp_path, {"dbtechtree.dat": tree(), "dbobjects.dat": objects(b"@SUM(1)", b"-1+1")})
    cells = [cell for path in out.glob("*.csv") for row in csv.reader(path.open(encoding="utf-8-sig")) for cell in row]
    assert "'=Club" in cells
    assert not [cell for cell in cells if re.match(r"\s*(=|@|\+|-(?![\d.e+-]+$)|-1\+)", cell)]


@pytest.mark.parametrize("save", [saved, saved_in_germany, lambda rows: b"sep=\t\n" + saved(rows, "\t")])
def test_a_spreadsheet_changes_nothing_by_saving(reimport, save):
    data = tree(factor=struct.pack("<f", 1.2345678e-5))
    assert reimport("dbtechtree.dat", data, save=save) == data
    assert reimport("dbfamily.dat", FAMILIES, save=save) == FAMILIES


@pytest.mark.parametrize("save", [saved, saved_in_germany])
@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("other_source_cost_factor[0]", "2.125", tree(factor=struct.pack("<f", 2.125))),
        ("prerequisites[0]", "2000", tree(prerequisite=2000)),
        ("sources", "[4 5]", tree(sources=(4, 5))),
        ("label", "Clé", tree().replace(b"=Club\0", b"Cl\xe9\0b\0")),
    ],
    ids=["float", "integer", "list", "text"],
)
def test_an_edit_changes_only_its_bytes(reimport, save, heading, cell, expected):
    assert reimport("dbtechtree.dat", tree(), setting(1, heading, cell), save) == expected


def test_other_ordinary_forms_of_a_sheet_change_nothing(reimport):
    def rearranged(rows):
        headings, *lines = ([*row[1:], row[0], "x"] for row in rows)
        for line in lines:
            line[-2] += ".0"
            line[headings.index("other_source_cost_factor[0]")] = (
                f"{float(line[headings.index('other_source_cost_factor[0]')]):.2E}"
            )
        return saved([[f" {each} " for each in (*headings[:-1], "mine (read only)")], ["  "], *lines])

    data = tree(factor=struct.pack("<f", 1.2345678e-5))
    assert reimport("dbtechtree.dat", data, save=rearranged) == data


def test_every_change_is_listed_even_when_a_row_is_added_and_labels_change_places(tmp_path):
    put(tmp_path, {"dbfamily.dat": FAMILIES, "new.dat": b"an earlier mod"})
    sheet = put(
        tmp_path,
        {"x.csv": b"position,label,percent[5]\n0,Bow,5\n1," + "Ì".encode() * 100 + b",-858993460\n2,Axe,9\n3,Gun,0\n"},
    )
    found = import_edits(tmp_path / "dbfamily.dat", [sheet / "x.csv"], tmp_path / "new.dat", Options())
    assert found["changed"] == ["count", "rows[0].label", "rows[2].label", "rows[2].percent[5]", "rows[3] (added)"]
    assert (tmp_path / "new.dat.1.bak").read_bytes() == b"an earlier mod"


def test_a_row_may_be_added_at_the_end(reimport):
    added = reimport("dbfamily.dat", FAMILIES, lambda rows: rows.append(["", "", "Gun", *[""] * 70]))
    assert added == count(4) + FAMILIES[4:] + b"Gun".ljust(100, b"\0") + struct.pack("<ii", 0, 3) + bytes(272)


def adding(heading, cell):
    def edit(rows):
        for row, text in zip(rows, [heading, cell, *[""] * len(rows)], strict=False):
            row.append(text)

    return edit


@pytest.mark.parametrize("save", [saved, saved_in_germany])
@pytest.mark.parametrize("heading", ["Notes", "label notes", "Anmerkung", ""])
def test_a_column_of_notes_is_left_out(reimport, heading, save):
    assert reimport("dbtechtree.dat", tree(), adding(heading, "too cheap; ask Zoë"), save) == tree()


def test_a_column_that_is_left_out_is_named(tmp_path):
    put(tmp_path, {"dbfamily.dat": FAMILIES, "x.csv": b"position,Notes\n0,mine\n1,\n2,\n"})
    found = import_edits(tmp_path / "dbfamily.dat", [tmp_path / "x.csv"], tmp_path / "new.dat", Options())
    assert (found["identical"], ["no column 'notes'" in each for each in found["warnings"]]) == (True, [True])


def test_decomposed_accents_are_read(reimport):
    accented = tree().replace(b"=Club\0", b"Cl\xe9\0b\0")
    for data, cell in ((tree(), "Cle\u0301"), (accented, "Cle\u0301"), (accented, " Cl\xe9\xa0")):
        assert reimport("dbtechtree.dat", data, setting(1, "label", cell)) == accented


def renumbered(edit):
    def both(rows):
        edit(rows)
        for position, row in enumerate(rows[1:]):
            row[0] = position

    return both


def swap(rows):
    rows[1], rows[3] = rows[3], rows[1]


@pytest.mark.parametrize(
    ("name", "data"), [("dbfamily.dat", FAMILIES), ("dbtechtree.dat", tree())], ids=["index", "id"]
)
@pytest.mark.parametrize("number", [lambda edit: edit, renumbered])
@pytest.mark.parametrize("edit", [swap, lambda rows: rows.pop(1), list.pop, lambda rows: rows.insert(1, [*rows[3]])])
def test_a_change_that_would_shift_rows_is_refused(reimport, tmp_path, name, data, number, edit):
    with pytest.raises(BadInputError, match="links are row positions"):
        reimport(name, data, number(edit))
    assert not (tmp_path / "new.dat").exists()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (setting(1, "cost_food", "1.5"), r"position 1, cost_food: '1.5' is not a whole number"),
        (setting(1, "cost_food", "1,000"), "could be 1000 or 1"),
        (setting(1, "cost_food", "3000000000"), "from -2147483648 to 2147483647"),
        (setting(1, "cost_food", ""), "is not a number"),
        (setting(1, "makes_unit", "256"), "from 0 to 255"),
        (setting(1, "other_source_cost_factor[0]", "1e39"), "too large"),
        (setting(1, "label", "x" * 100), "at most 99 fit"),
        (setting(1, "label", "Поход"), "cannot be spelt in cp1252"),
        (setting(1, "sources", "[1 two]"), "not a list of whole numbers"),
        (setting(-1, "cost_food", "cost_fod"), "did you mean 'cost_food'"),
        (setting(-1, "label", "lable"), "did you mean 'label'"),
        (setting(-1, "cost_food", "meat"), "unknown column of dbtechtree 'meat'"),
        (adding("cost_foood", "5"), "did you mean 'cost_food'"),
        (setting(-1, "cost_food", "cost_wood"), "two columns"),
        (setting(-1, "position", "place"), "has no column headed"),
        (lambda rows: rows[2].append("5"), "line 3 has"),
    ],
)
def test_a_bad_edit_names_its_cause(reimport, edit, cause):
    with pytest.raises(BadInputError, match=rf"edited\.csv: .*{cause}"):
        reimport("dbtechtree.dat", tree(), edit)


def test_a_sheet_in_another_encoding_names_the_cause(reimport):
    with pytest.raises(BadInputError, match="save it as 'CSV UTF-8'"):
        reimport("dbfamily.dat", FAMILIES, save=lambda rows: saved(rows, encoding="cp1252"))


def test_an_edited_json_is_imported(tmp_path):
    _, out = exported(tmp_path, {"dbtechtree.dat": tree()})
    document = json.loads((out / "dbtechtree.dat.json").read_bytes())
    document["rows"][1] |= {"prerequisites": [2000, 0, 0, 0]}
    edited = put(tmp_path, {"edited.json": json.dumps(document).encode()}) / "edited.json"
    found = import_edits(tmp_path / "in/dbtechtree.dat", [edited], tmp_path / "new.dat", Options())
    assert found["changed"] == ["epochs[0].rows[1].fixed.prerequisites[0]"]
    assert (tmp_path / "new.dat").read_bytes() == tree(prerequisite=2000)


@pytest.mark.parametrize("size", [1, 8, 4 + 268, 1000])
def test_zeros_after_the_tech_tree_are_kept_and_are_no_epoch(tmp_path, reimport, size):
    table = opened(tmp_path, "dbtechtree.dat", tree() + bytes(size)).value
    assert (table.schema.edition, table.epoch_rows) == ("classic", [3, 2])
    edited = reimport("dbtechtree.dat", tree() + bytes(size), setting(1, "prerequisites[0]", "2000"))
    assert edited == tree(prerequisite=2000) + bytes(size)
    assert not report_of(tmp_path, "dbtechtree.dat", tree() + bytes(size - 1) + b"\7\7\7").ok


@pytest.mark.parametrize("schema", schemas_of("dbtechtree"), ids=lambda schema: schema.edition)
def test_zeros_after_the_tech_tree_do_not_hide_its_edition(tmp_path, schema):
    data = noise(schema, random.Random(1)) + bytes(8)
    assert report_of(tmp_path, "dbtechtree.dat", data).identical
    assert opened(tmp_path, "dbtechtree.dat", data).value.schema is schema
