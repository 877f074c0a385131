"""A user's CSV reads the same however it was saved, while a compared program's CSV is read exactly."""

import pytest

from lastro.core.csv_files import record_pattern, unquote_cell
from lastro.core.errors import BadInputError
from lastro.lab.importing.exports import COLUMNS_MAX, ExportFile
from lastro.pipelines.edited_csv import read_sheet

CLEAN = 'id,name\n1,"Ann ""A"" Lee"\n2,Bo\n'
ROWS = [{"id": "1", "name": 'Ann "A" Lee'}, {"id": "2", "name": "Bo"}]


def read_as_import(path):
    return [row for _, row in ExportFile(path).rows()]


def read_as_edited_export(path):
    return read_sheet(path, "id").rows


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return write


both_readers = pytest.mark.parametrize("read", [read_as_import, read_as_edited_export])


@both_readers
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|"),
        "\nSEP=:\n" + CLEAN.replace(",", ":"),
        '"sep=;"\r\n' + CLEAN.replace(",", ";"),
        " \n,\n" + CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("Bo", "Bo,"),
        CLEAN.replace("id,name", '"ID", Name '),
    ],
)
def test_how_a_file_was_saved_changes_nothing(save, read, text):
    assert read(save(text)) == ROWS


@both_readers
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nsep=,\n" + CLEAN + "\n3\n", "line 7 has 1 cells under 2 headings"),
        (CLEAN + "3,1,5\n", "line 4 has 3 cells under 2 headings"),
        (CLEAN + '3,"Cy\n', "line 4 is not CSV"),
        ("\nid,ID\n1,2\n", "line 2 names the column 'id' twice"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(save, read, text, cause):
    with pytest.raises(BadInputError, match=cause):
        read(save(text))


def test_only_an_edited_export_keeps_spaces_and_may_have_notes(save):
    path = save("id,name,\n1, Bo ,check this\n")
    assert read_as_edited_export(path) == [{"id": "1", "name": " Bo "}]
    with pytest.raises(BadInputError, match="line 2 has a value in a column with no heading"):
        read_as_import(path)


def test_only_an_import_limits_the_columns(save):
    path = save(",".join(["id", *(f"c{index}" for index in range(COLUMNS_MAX))]) + "\n1" + "," * COLUMNS_MAX)
    assert len(read_as_edited_export(path)[0]) == COLUMNS_MAX + 1
    with pytest.raises(BadInputError, match="more than 1,000 columns"):
        read_as_import(path)


def test_a_programs_record_is_matched_exactly():
    pattern = record_pattern(",", 2)
    cells = pattern.fullmatch(' a ,"b,""c"""').groups()
    assert list(map(unquote_cell, cells)) == [" a ", 'b,"c"']
    assert not any(map(pattern.fullmatch, ["a,b,", "a;b", 'a,"b', 'a,"b" ']))
