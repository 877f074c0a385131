// Imports the symbols from `lastro binary export`, and keeps the names that the program already has.
//
// Where an address has a name, whether you typed it or Ghidra found it, Lastro's is added as a second label.
// A name from an earlier run of this script is updated, unless you have changed it since.
// `lastro binary export` replaces this file. To keep your own changes to it, delete this line.
//@category Data

import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import ghidra.app.script.GhidraScript;
import ghidra.program.model.address.Address;
import ghidra.program.model.symbol.SourceType;
import ghidra.program.model.symbol.Symbol;
import ghidra.program.model.symbol.SymbolTable;
import ghidra.program.model.util.PropertyMapManager;
import ghidra.program.model.util.StringPropertyMap;

public class ImportLastroSymbols extends GhidraScript {
    private static final Pattern LINE = Pattern.compile("(\\S+) (0x[0-9a-f]+) ([fl])");

    // The name last imported at each address. Ghidra marks the file's own symbols as IMPORTED too,
    // so the source alone does not show which names may be updated.
    private static final String IMPORTED_NAMES = "Lastro Names";

    @Override
    public void run() throws Exception {
        List<Matcher> lines = read(askFile("Symbols from lastro binary export", "Import"));
        StringPropertyMap importedNames = importedNames();
        int named = 0, added = 0, outside = 0;
        for (Matcher line : lines) {
            if (monitor.isCancelled()) {
                break;
            }
            Address address = toAddr(line.group(2));
            if (address == null || !currentProgram.getMemory().contains(address)) {
                outside++;
                continue;
            }
            if (line.group(3).equals("f") && getFunctionAt(address) == null) {
                disassemble(address);
                // Without a name, the new function takes that of a label which is already there.
                createFunction(address, null);
            }
            if (label(address, line.group(1), importedNames.getString(address))) {
                named++;
            } else {
                added++;
            }
            importedNames.add(address, line.group(1));
        }
        println("Addresses named: " + named + ". Existing names kept, with Lastro's as a second label: " + added + ".");
        if (outside > 0) {
            printerr("Symbols skipped, as they are outside this program: " + outside
                + ". Export again, and give Ghidra's image base as --base.");
        }
    }

    // Validates every line first, so that a wrong file changes nothing.
    private List<Matcher> read(File file) throws Exception {
        List<Matcher> lines = new ArrayList<>();
        for (String text : Files.readAllLines(file.toPath())) {
            Matcher line = LINE.matcher(text);
            if (!line.matches()) {
                throw new IllegalArgumentException(file + ": line " + (lines.size() + 1)
                    + " is not NAME ADDRESS f|l; choose the file that `lastro binary export` wrote");
            }
            lines.add(line);
        }
        return lines;
    }

    private StringPropertyMap importedNames() throws Exception {
        PropertyMapManager properties = currentProgram.getUsrPropertyManager();
        StringPropertyMap names = properties.getStringPropertyMap(IMPORTED_NAMES);
        return names != null ? names : properties.createStringPropertyMap(IMPORTED_NAMES);
    }

    // Returns whether `name` is the address's primary name afterwards.
    private boolean label(Address address, String name, String earlierName) throws Exception {
        SymbolTable table = currentProgram.getSymbolTable();
        Symbol earlier = null;
        for (Symbol symbol : table.getSymbols(address)) {
            if (symbol.getName().equals(name)) {
                return symbol.isPrimary();
            }
            if (symbol.getSource() == SourceType.IMPORTED && symbol.getName().equals(earlierName)) {
                earlier = symbol;
            }
        }
        if (earlier != null) {
            earlier.setName(name, SourceType.IMPORTED);
            return earlier.isPrimary();
        }
        // This replaces a default name such as FUN_00401000, and is added beside any other.
        return table.createLabel(address, name, SourceType.IMPORTED).isPrimary();
    }
}
