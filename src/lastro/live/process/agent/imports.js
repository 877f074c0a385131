// Sends the program's calls of an import through a stub, so that a hook there sees none of the libraries' own calls.

const STUB_NOPS = 16; // Room for a hook's jump.
const STUB_BYTES = 32;
const importStubs = new Map();
let freeStubs = [];

// Not Frida's memory, which is freed when the link ends. A program that was attached to goes on using its stubs.
function allocateStubs() {
  const size = Process.pageSize;
  const [name, types, values] =
    Process.platform === "windows"
      ? ["VirtualAlloc", ["pointer", "size_t", "uint", "uint"], [NULL, size, 0x3000, 0x40]]
      : ["mmap", ["pointer", "size_t", "int", "int", "int", "long"], [NULL, size, 7, 0x22, -1, 0]];
  const abi = Process.platform === "windows" && !IS_64_BITS ? "stdcall" : "default";
  const page = new NativeFunction(Module.getGlobalExportByName(name), "pointer", types, abi)(...values);
  if (page.isNull() || page.equals(NULL.not())) throw new Error("the system gives it no memory for code");
  return Array.from({ length: size / STUB_BYTES }, (_, index) => page.add(index * STUB_BYTES));
}

function exportedBy(name) {
  for (const library of Process.enumerateModules().slice(1)) {
    const address = library.findExportByName(name);
    if (address) return address;
  }
  return null;
}

// A slot that the loader has not filled yet points back into the program.
function importedFunction(name, slot, [start, end]) {
  const target = slot.readPointer();
  const address = target.compare(ptr(start)) >= 0 && target.compare(ptr(end)) < 0 ? exportedBy(name) : target;
  if (!address || address.isNull() || !Memory.queryProtection(address).includes("x"))
    throw new Error(`the import ${name} is not a function that is loaded`);
  return address;
}

function fillSlot(slot, address) {
  const protection = Memory.queryProtection(slot);
  Memory.protect(slot, Process.pointerSize, protection.replace(/^../, "rw"));
  slot.writePointer(address);
  Memory.protect(slot, Process.pointerSize, protection);
}

function stubFor(name, slots, image) {
  if (!importStubs.has(name)) {
    const target = importedFunction(name, ptr(slots[0]), image);
    if (!freeStubs.length) freeStubs = allocateStubs();
    const stub = freeStubs.pop();
    const jump = stub.add(STUB_NOPS);
    const pointer = jump.add(6);
    // Frida may have made the page read-only, after hooking another stub in it.
    Memory.protect(stub, STUB_BYTES, "rwx");
    stub.writeByteArray([...Array(STUB_NOPS).fill(0x90), 0xff, 0x25]); // jmp [pointer]
    jump.add(2).writeU32(IS_64_BITS ? 0 : pointer.toUInt32());
    pointer.writePointer(target);
    for (const slot of slots) fillSlot(ptr(slot), stub);
    importStubs.set(name, stub);
  }
  return importStubs.get(name);
}

Object.assign(onAgentThread, {
  imported: ({ name, slots, image }) => [stubFor(name, slots, image)],
  exported: ({ name }) => [exportedBy(name)],
});
