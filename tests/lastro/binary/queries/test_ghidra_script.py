"""ImportLastroSymbols.java, compiled and run against a mock of the part of Ghidra's API that it uses.

The mock follows Ghidra's API documentation. These tests do not run Ghidra itself.
"""

import subprocess

import pytest

from lastro.binary.queries.export import GHIDRA_SCRIPT

pytestmark = pytest.mark.excused

MODEL = "ghidra.program.model"
MOCK_CLASSES = {
    f"{MODEL}.address.Address": "public record Address(long offset) {}",
    f"{MODEL}.symbol.SourceType": "public enum SourceType { DEFAULT, ANALYSIS, IMPORTED, USER_DEFINED }",
    f"{MODEL}.symbol.Symbol": """
        public class Symbol {
            public String name; public SourceType source; public boolean primary, function;
            public String getName() { return name; }
            public SourceType getSource() { return source; }
            public boolean isPrimary() { return primary; }
            public void setName(String name, SourceType source) { this.name = name; this.source = source; }
        }""",
    f"{MODEL}.symbol.SymbolTable": """
        public class SymbolTable {
            public final Map<Address, List<Symbol>> symbols = new HashMap<>();
            public Symbol[] getSymbols(Address at) {
                return symbols.getOrDefault(at, List.of()).toArray(new Symbol[0]);
            }
            public Symbol createLabel(Address at, String name, SourceType source) {
                List<Symbol> here = symbols.computeIfAbsent(at, key -> new ArrayList<>());
                if (here.isEmpty() || here.get(0).source != SourceType.DEFAULT) here.add(new Symbol());
                Symbol symbol = here.get(here.size() - 1);
                symbol.primary = here.size() == 1;
                symbol.setName(name, source);
                return symbol;
            }
        }""",
    f"{MODEL}.util.StringPropertyMap": """
        public class StringPropertyMap {
            private final Map<Address, String> values = new HashMap<>();
            public String getString(Address at) { return values.get(at); }
            public void add(Address at, String value) { values.put(at, value); }
        }""",
    f"{MODEL}.util.PropertyMapManager": """
        public class PropertyMapManager {
            private StringPropertyMap map;
            public StringPropertyMap getStringPropertyMap(String name) { return map; }
            public StringPropertyMap createStringPropertyMap(String name) { return map = new StringPropertyMap(); }
        }""",
    "ghidra.app.script.GhidraScript": f"""
        import {MODEL}.symbol.*;
        import {MODEL}.util.*;
        public abstract class GhidraScript {{
            public record Memory() {{ public boolean contains(Address at) {{ return at.offset() < 0x100; }} }}
            public record Monitor(boolean isCancelled) {{}}
            public record Program(
                Memory getMemory, SymbolTable getSymbolTable, PropertyMapManager getUsrPropertyManager) {{}}
            public final SymbolTable table = new SymbolTable();
            protected Program currentProgram = new Program(new Memory(), table, new PropertyMapManager());
            protected Monitor monitor = new Monitor(false);
            public java.io.File chosen;
            public abstract void run() throws Exception;
            public java.io.File askFile(String title, String button) {{ return chosen; }}
            public Address toAddr(String text) {{ return new Address(Long.decode(text)); }}
            public boolean disassemble(Address at) {{ return true; }}
            public Object getFunctionAt(Address at) {{
                return Arrays.stream(table.getSymbols(at)).filter(each -> each.function).findAny().orElse(null);
            }}
            public Object createFunction(Address at, String name) {{
                if (table.getSymbols(at).length == 0) table.createLabel(at, "FUN", SourceType.DEFAULT);
                return table.getSymbols(at)[0].function = true;
            }}
            public void println(String text) {{ System.err.println(text); }}
            public void printerr(String text) {{ System.err.println(text); }}
        }}""",
    # Each argument is a file to import, or ADDRESS,NAME,SOURCE to set the primary name there. It prints the symbols.
    "mock.Main": f"""
        import {MODEL}.symbol.*;
        public class Main {{
            public static void main(String[] steps) throws Exception {{
                var script = (ghidra.app.script.GhidraScript)
                    Class.forName("ImportLastroSymbols").getConstructor().newInstance();
                for (String step : steps) {{
                    String[] parts = step.split(",");
                    if (parts.length == 1) {{
                        script.chosen = new java.io.File(step);
                        try {{ script.run(); }} catch (IllegalArgumentException error) {{ System.err.println(error); }}
                        continue;
                    }}
                    Address at = script.toAddr(parts[0]);
                    if (script.table.getSymbols(at).length == 0) script.table.createLabel(at, "", null);
                    script.table.getSymbols(at)[0].setName(parts[1], SourceType.valueOf(parts[2]));
                }}
                script.table.symbols.forEach((at, here) -> here.forEach(
                    each -> System.out.println(at.offset() + " " + each.name + (each.function ? "()" : ""))));
            }}
        }}""",
}


@pytest.fixture(scope="module")
def classes(need, tmp_path_factory):
    need("javac")
    folder = tmp_path_factory.mktemp("ghidra")
    for name, body in MOCK_CLASSES.items():
        package, _, simple_name = name.rpartition(".")
        imports = f"import java.util.*; import {MODEL}.address.*;"
        (folder / f"{simple_name}.java").write_text(f"package {package}; {imports}\n{body}")
    subprocess.run(["javac", "-d", folder, GHIDRA_SCRIPT, *folder.glob("*.java")], check=True)
    return folder


@pytest.fixture
def run_script(classes, tmp_path):
    """Takes the lines of a file to import, or a name to set, for each step. Gives the names by address, and the log."""

    def run(*steps):
        arguments = list(steps)
        for index, step in enumerate(steps):
            if isinstance(step, list):
                (tmp_path / f"{index}.txt").write_text("".join(f"{line}\n" for line in step))
                arguments[index] = f"{index}.txt"
        command = ["java", "-cp", classes, "mock.Main", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        names = {}
        for address, name in map(str.split, done.stdout.splitlines()):
            names.setdefault(int(address), []).append(name)
        return names, done.stderr

    return run


def test_only_default_names_are_replaced(run_script):
    existing = "1,typed,USER_DEFINED", "2,from_file,IMPORTED", "3,FUN_3,DEFAULT"
    names, log = run_script(*existing, ["a 0x1 f", "b 0x2 l", "c 0x3 f", "Halt::vftable 0x4 l", "far 0x400000 l"])
    assert names == {1: ["typed()", "a"], 2: ["from_file", "b"], 3: ["c()"], 4: ["Halt::vftable"]}
    assert "named: 2." in log and "second label: 2." in log and "outside this program: 1." in log


def test_a_second_import_updates_its_own_names_but_not_those_typed_since(run_script):
    first, second = ["a 0x1 f", "b 0x2 l", "c 0x3 l"], ["new_a 0x1 f", "new_b 0x2 l", "c 0x3 l"]
    names, _ = run_script(first, "2,typed,USER_DEFINED", second)
    assert names == {1: ["new_a()"], 2: ["typed", "new_b"], 3: ["c"]}


def test_a_wrong_file_changes_nothing(run_script):
    names, log = run_script(["a 0x1 f", "not a symbol"])
    assert names == {} and "line 2 is not NAME ADDRESS" in log
