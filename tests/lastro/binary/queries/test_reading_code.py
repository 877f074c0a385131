"""The commands that read code, and the user's declarations, on one C program built for all four ABIs."""

import hashlib
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from executable_builder import FIXTURES, BuiltExecutable, build_elf, build_pe

from lastro.binary.decompiler import process
from lastro.binary.labels import declarations, labels_path
from lastro.cli import lastro
from lastro.core.errors import BadInputError

TARGETS = ("pe32", "pe64", "elf32", "elf64")
needs_decompiler = pytest.mark.skipif(not process.find_python(), reason="needs flatline, on Python 3.13 or 3.14")


@cache
def build(target):
    sources, flags = (FIXTURES / "reading.c",), ("-fno-builtin",)
    if target.startswith("pe"):
        return build_pe(sources, int(target[2:]), "-O2", flags, imports=("crt.dll puts printf exit unlisted",))
    built = build_elf(sources, "-O2", (*flags, f"-m{target[3:]}", "-nostdlib"), "gcc")
    subprocess.run(["strip", built.path], check=True)
    return built


class Program:
    def __init__(self, built: BuiltExecutable):
        self.built, self.sha256 = built, hashlib.sha256(built.data).hexdigest()

    def __getitem__(self, name):
        return hex(self.built.address(name))

    def text(self, command, *words):
        arguments = ["binary", command, str(self.built.path), *map(str, words)]
        return CliRunner().invoke(lastro, arguments, standalone_mode=False, catch_exceptions=False).stdout

    def json(self, command, *words):
        return json.loads(self.text(command, "--json", *words))

    def code(self, name):
        return self.json("decompile", self[name])["code"]


@pytest.fixture(scope="module")
def cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def program(request, cache_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("LASTRO_CACHE", str(cache_folder))
    monkeypatch.chdir(tmp_path)
    Path("lastro.toml").touch()
    return Program(build(getattr(request, "param", "elf64")))


each_target = pytest.mark.parametrize("program", TARGETS, indirect=True)


@needs_decompiler
@each_target
def test_calls_have_their_names_and_arguments_and_constants_their_values(program):
    assert r'puts("Hello, \"you\"")' in program.code("greet")
    assert re.search(rf"data_{program['speed']} = (.* \* 1\.75f|1\.75f \* )", program.code("accelerate"))
    report = program.code("report")
    assert 'printf("%d of %s",param_1,"many")' in report and "unlisted(0xb,0x16)" in report
    assert f"function_{program['add'][2:]}(param_1,0x4d)" in program.code("forward")
    assert re.search(r"exit\(9\);\s+/\* does not return", program.code("check"))


@needs_decompiler
@each_target
def test_a_switch_keeps_every_call(program):
    names = "greet", "accelerate", "report", "check", "reward"
    for name in names:
        program.text("name", program[name], name)
    found = program.json("decompile", program["choose"])
    assert found["notes"] == [] and "switch(" in found["code"]
    assert all(f"{each}(" in found["code"] for each in names) and 'puts("five")' in found["code"]


@needs_decompiler
def test_code_goes_on_after_a_breakpoint(program):
    assert f"function_{program['accelerate'][2:]}()" in program.code("pause_once")


@needs_decompiler
def test_a_switch_whose_range_check_is_on_several_paths_keeps_every_call(program, tmp_path):
    (source := tmp_path / "paths.s").write_text(
        ".intel_syntax noprefix\n.text\n.globl paths\n.type paths,@function\npaths: push rbx\nmov ebx, edi\n"
        "test esi, esi\nje 1f\ncmp ebx, 2\njbe 2f\njmp 9f\n1: call getpid@PLT\nmov ebx, eax\ncmp ebx, 2\nja 9f\n"
        "2: lea rcx, [rip + 8f]\nmov eax, ebx\nmovsxd rax, dword ptr [rcx + rax*4]\nadd rax, rcx\njmp rax\n"
        "3: call rand@PLT\njmp 9f\n4: call fork@PLT\njmp 9f\n5: call getuid@PLT\n9: pop rbx\nret\n"
        ".section .rodata\n8: .long 3b - 8b, 4b - 8b, 5b - 8b\n"
    )
    code = Program(build_elf((source,), compiler="gcc")).code("paths")
    assert all(each in code for each in ("rand()", "fork()", "getuid()")) and "Not shown" not in code


@needs_decompiler
@pytest.mark.parametrize("program", ["pe32", "elf64"], indirect=True)
def test_declared_types_reach_the_pseudo_c(program):
    program.text("struct", "Player", "stock:i32", "score:int", "--size", 24)
    program.text("name", program["players"], "players", "--type", "Player[16]")
    program.text("name", program["reward"], "--signature", "void f(Player *who, int points)", "--comment", "A bonus")
    assert "players[param_1].score" in program.code("score_of")
    code = program.code("reward")
    assert "who->score = who->score + points;" in code and "// A bonus" in code


TYPED_SIGNATURES = {
    "fall": "i32 (World* world, i32 index)",
    "count": "void (Body* body)",
    "walk": "void (Body* body, i32 length)",
    "globals": "void (i32 index)",
}


def declared(built):
    """typed.c, with all but the fields `unknown`. Each function's name gets `copy_` in front."""
    program = Program(built)
    program.text("struct", "Body", "x:f32", "count:i32", "--size", 24)
    program.text("struct", "World", "lives:i32", "gravity:f32", "speed:f32", "score:i32", "ticks:u32", "body:Body*@32")
    for name, kind in (("current", "World*"), ("bodies", "Body[8]"), ("exported", "Body")):
        program.text("name", program[name], name, "--type", kind)
    for name, signature in TYPED_SIGNATURES.items():
        program.text("name", program[name], f"copy_{name}", "--signature", signature)
    return program


@needs_decompiler
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_typed_pseudo_c_compiles_and_does_what_the_original_does(program, optimisation):
    program = declared(build_elf((FIXTURES / "typed.c",), optimisation, compiler="gcc"))
    code = "".join(map(program.code, TYPED_SIGNATURES))
    Path("copies.h").write_text(code)
    sources = ("-I.", FIXTURES / "typed_comparison.c")
    subprocess.run(["gcc", "-w", "-fpermissive", *sources, "-o", "compare"], check=True)
    assert subprocess.run(["./compare"], capture_output=True, text=True, check=True).stdout == "", code
    for line in (
        "world->gravity = 0.05f;",
        "world->score = (i32)world->speed;",
        "world->speed = (f32)*(i32 *)((u8 *)world + 0x18);",
        "world->body->count",
        "body->count = body->count + 2;",
        "body->count = -1;",
        "->gravity = -2.5f;",
        "bodies[index].x = 0.25f;",
    ):
        assert line in code


@needs_decompiler
def test_a_wrong_declaration_hides_no_conversion_and_a_signature_gains_no_parameter(program):
    program = declared(build_pe((FIXTURES / "typed.c",)))
    program.text("struct", "World", "score:f32", "guess:f32@0x18", "gravity:i32")
    program.text("name", program["fall"], "--signature", "i32 (World* world)")
    code = program.code("fall")
    assert "i32 copy_fall(World *world)\n{\n  i32 in_stack_00000008;" in code and "[in_stack_00000008 + 5]" in code
    assert "*(i32 *)&world->score = (i32)" in code and "world->speed = (f32)*(i32 *)&world->guess;" in code
    assert "*(f32 *)&world->gravity + world->speed" in code and "world->gravity = 0x3d4ccccd" in code


@needs_decompiler
def test_a_store_through_a_buffers_spilled_address_is_kept(program, tmp_path):
    (source := tmp_path / "spill.s").write_text(
        ".intel_syntax noprefix\n.text\n.globl spill\n.type spill,@function\nspill: sub rsp, 0x58\n"
        "lea rax, [rsp + 0x20]\nmov [rsp + 8], rax\nmov [rsp + 0x48], rax\n1: call rand@PLT\ntest eax, eax\nje 2f\n"
        "movabs rax, 0x4445535541502a2a\nmov [rsp + 0x20], rax\nmov dword ptr [rsp + 0x27], 0x2a2a44\n"
        "mov rdi, [rsp + 8]\ncall puts@PLT\njmp 1b\n"
        "2: mov rdi, [rsp + 8]\nmovdqa xmm0, [rip + 8f]\nmovaps [rdi], xmm0\ncall puts@PLT\n"
        "call rand@PLT\ntest eax, eax\njne 1b\nmov rdi, [rsp + 0x48]\ncall atoi@PLT\nadd rsp, 0x58\nret\n"
        ".section .rodata\n.balign 16\n8: .quad 0x1122334455667788, 0x0102030405060708\n"
    )
    code = Program(build_elf((source,), compiler="gcc")).code("spill")
    assert "0x1122334455667788" in code and "0x102030405060708" in code
    # A callee could have changed the slot above the buffer.
    assert re.search(r"atoi\(\w+Stack_10\)", code)


def test_a_structure_loses_no_field_silently(program):
    program.text("struct", "Sprite", "x:f32", "y:f32", "vx:f32", "vy:f32")
    with pytest.raises(BadInputError, match="moving it to 0x8 would remove vx"):
        program.text("struct", "Sprite", "vy:f32@0x8")
    swapped = program.json("struct", "Sprite", "vy:f32@8", "vx:f32@12")
    assert list(swapped["structures"][0]["fields"]) == ["x", "y", "vy", "vx"] and {*swapped["replaced"]} == {"vx", "vy"}
    assert program.text("struct", "Sprite", "x:f32", "top:i32").endswith("\nReplaced y:f32@0x4.\n")


def test_without_the_decompiler_it_says_what_to_install(program, monkeypatch):
    monkeypatch.setenv(process.PYTHON_VARIABLE, "no-such-python")
    with pytest.raises(BadInputError, match=r"(?s)3\.13 or 3\.14.*cannot be run.*pip install flatline"):
        program.code("add")
    monkeypatch.delenv(process.PYTHON_VARIABLE)
    monkeypatch.setattr(process, "find_python", lambda: None)
    with pytest.raises(BadInputError, match="pip install flatline") as error:
        program.code("add")
    assert (sys.executable if sys.version_info[:2] in process.PYTHONS else "-m venv") in str(error.value)


@each_target
def test_an_imports_callers_are_found_through_its_thunk(program):
    callers = {hex(each["function"]) for each in program.json("calls", "puts")["callers"]}
    assert callers == {program["greet"], program["choose"]}
    sources = {each["in"].partition("+")[0] for each in program.json("xrefs", "puts")["references"]}
    assert {f"function_{each[2:]}" for each in callers} <= sources
    assert [each["name"] for each in program.json("calls", program["report"])["callees"]] == ["printf", "unlisted"]
    assert [(each["kind"], each["calls"]) for each in program.json("functions", "put*")["functions"]] == [("import", 2)]


@each_target
def test_operands_have_their_addresses_and_a_name_covers_only_its_own_variable(program):
    first, second = sorted(["lives", "neighbour"], key=program.built.address)
    program.text("name", program[first], "first")
    listing = program.text("disasm", program["check" if second == "lives" else "report"])
    assert program[second] in listing and "first" not in listing and "rip" not in listing
    assert program.json("which", program[second])["name"] is None
    assert "1.75f" in program.text("disasm", program["accelerate"])


def test_bytes_and_search(program):
    assert program.json("bytes", program["lives"], "--type", "int")["values"][0]["value"] == 3
    assert program.json("bytes", program["lives"], "--count", 2)["bytes"] == "0300"
    (constant,) = program.json("search", "1.75")["matches"]
    assert constant["references"][0]["in"].startswith(f"function_{program['accelerate'][2:]}")
    assert program.json("search", "00 ?? e0 3f")["matches"][0]["address"] == constant["address"]
    assert "mov esi, 0x4d" in program.text("search", 77) and program.json("search", "-77")["total"] == 0
    with pytest.raises(BadInputError, match="has only"):
        program.text("bytes", program["lives"], "--count", 100_000)


def test_declarations_are_plain_json_and_a_bad_one_changes_nothing(program):
    program.text("struct", "Player", "stock:i32", "next:Player*", "at:f32[2]")
    program.text("name", program["players"], "players", "--type", "Player[16]")
    program.text("name", program["add"], "add", "--signature", "unsigned (char *text, double)")
    found = declarations(program.sha256, 8)
    assert found["structures"]["Player"]["size"] == 24
    assert found["structures"]["Player"]["fields"]["next"] == {"offset": 8, "type": "ptr", "count": None}
    signature = {"convention": None, "returns": "u32", "parameters": {"text": "ptr", "param_2": "f64"}}
    assert found["names"]["add"]["signature"] == signature and found["names"]["players"]["count"] == 16
    assert program.json("which", "players[3].at[1]")["address"] == program.built.address("players") + 92
    assert [each["path"] for each in program.json("bytes", "players", "--skip", 7, "--limit", 2)["values"]] == [
        "[1].at[1]",
        "[2].stock",
    ]
    for words, problem in (
        (("struct", "Player", "wide:i64@4"), "overlaps"),
        (("struct", "Player", "own:Player"), "contains itself"),
        (("struct", "Player", "--remove"), "is the type of players"),
        (("name", "players", "--type", "Playr"), "did you mean 'Player'"),
        (("name", "players", "--type", "Player[9999]"), "pass the end"),
        (("name", "add", "--signature", "void thiscall ()"), "64-bit"),
    ):
        with pytest.raises(BadInputError, match=problem):
            program.text(*words)
    assert declarations(program.sha256, 8) == found


def test_a_names_file_of_the_first_format_opens(program):
    (path := labels_path(program.sha256)).parent.mkdir(parents=True)
    path.write_text(json.dumps({"format": 1, "file": "a", "names": {program["lives"]: "lives"}}, indent=2) + "\n")
    program.text("name", program["speed"], "speed")
    assert {each["name"] for each in program.json("name")["names"]} == {"lives", "speed"}


def test_which_shows_the_findings_that_cite_a_function_of_this_build(program):
    inside = hex(program.built.address("report") + 4)
    for title, sha256 in (("This build", program.sha256[:16]), ("Another build", "0" * 16)):
        evidence = f"static: lastro binary disasm game --sha256 {sha256} {inside}"
        words = ["findings", "add", "--title", title, "--topic", "code", "--evidence", evidence]
        CliRunner().invoke(lastro, words, standalone_mode=False, catch_exceptions=False)
    assert [each["title"] for each in program.json("which", program["report"])["findings"]] == ["This build"]
    assert program.json("which", program["add"])["findings"] == []
