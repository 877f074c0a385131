"""Coverage of stripped executables, under Valgrind."""

import subprocess

import pytest

PROGRAM = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    char code[32];
    long amount;
    if (scanf("%31s %ld", code, &amount) != 2) return 2;
    if (strcmp(code, "OPEN-SESAME") == 0) puts("free of charge");
    if (amount == 4711815) puts("jackpot");
    printf("%ld\n", amount);
    return 0;
}
"""


def hints(workspace):
    parts = workspace.json("coverage")["unreached"]
    return {hint for each in parts for hint in (*each["strings"], *each["constants"])}


@pytest.fixture(autouse=True)
def needs_valgrind(need):
    need("valgrind")


@pytest.mark.parametrize(("flags", "run"), [("-O0 -no-pie", "./old"), ("-O2", "sh -c './old | sort'")])
def test_the_hints_name_the_rules_that_no_scenario_meets(workspace, need, flags, run):
    need("cc")
    workspace.write("old.c", PROGRAM)
    subprocess.run(["cc", "-s", *flags.split(), "-o", "old", "old.c"], check=True)
    workspace.set_up(run, "A 5")
    assert hints(workspace) >= {"OPEN-SESAME", "free of charge", 4711815, "jackpot"}
    before = workspace.json("coverage")
    assert before["originals"][0]["files"] == ["old"]
    assert 0 < before["reached"] < before["total"] < 60, "the C library is not counted"
    workspace.add_scenario("OPEN-SESAME 4711815")
    assert not hints(workspace) & {"free of charge", "jackpot"}


def test_cases_of_a_switch_and_code_before_an_exec_are_reached(workspace, need):
    need("cc")
    case = "case '{1}': printf(\"CASE_{1} %d\\n\", {0} * count); break;"
    cases = "".join(case.format(*each) for each in enumerate("abcdefg"))
    main = f"int letter, count = 0; while ((letter = getchar()) > 0 && ++count) switch (letter) {{ {cases} }}"
    ending = 'puts("BEFORE"); fflush(stdout); return execl("/bin/true", "true", NULL);'
    workspace.write("old.c", f"#include <stdio.h>\n#include <unistd.h>\nint main(void) {{ {main} {ending} }}")
    subprocess.run(["cc", "-s", "-O2", "-o", "old", "old.c"], check=True)
    workspace.set_up("./old", "abcefg")
    assert {each for each in hints(workspace) if str(each).startswith(("CASE", "BEFORE"))} == {"CASE_d %d\n"}


def test_an_installed_tool_needs_no_set_up(workspace, need):
    need("fold")
    workspace.set_up("fold", "some words")
    first = workspace.json("coverage")
    workspace.add_scenario("some words", arguments=["-s", "-w", "6"])
    second = workspace.json("coverage")
    assert 0 < first["reached"] < second["reached"] < second["total"] == first["total"]


def test_without_valgrind_there_is_no_figure(workspace, monkeypatch):
    workspace.set_up("/bin/cat", "7")
    monkeypatch.setenv("PATH", "")
    assert "Valgrind, which is not installed" in workspace.problem()
