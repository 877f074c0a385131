// Hooks at which the program waits for Python.
//
// Frida's listeners do not fire on a thread that is inside another, and every call that Lastro makes is inside the clock's.
// So a hook sends the program to code of our own, which saves the registers and calls back. Only a hook at an address of
// the clock's is a listener.

const ARGUMENTS = 8;
const JUMP_TO_ITSELF = 0xfeeb; // Where a program waits under Wine. Frida would follow it for ever.
const REGISTERS = IS_64_BITS
  ? ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"]
  : ["eax", "ebx", "ecx", "edx", "esi", "edi", "ebp"];
const RED_ZONE_BYTES = 128; // A function may keep values this far below the stack pointer.
const FXSAVE_BYTES = 512;
const FXSAVE_XMM0 = 160;
const JUMP_BYTES = 5;
const NEAR_BYTES = 0x40000000; // That jump reaches twice as far, which leaves room for moved code to reach its data.

const hooksByAddress = new Map();
const returnsByThread = new Map();
const patches = [];
let lastStopId = CLOCK;
let returnStub = null;

function requireCode(address) {
  const [[isRead], code] = readBlocks([address], 2);
  if (!isRead) throw new Error(`no code lies at ${address}; check it, and add \`base\` if the program is relocated`);
  if (new Uint16Array(code)[0] === JUMP_TO_ITSELF)
    throw new Error("under Wine the entry point cannot be hooked; hook a function that it calls");
}

function intercept(address, callbacks) {
  requireCode(address);
  const listener = Interceptor.attach(ptr(address), callbacks);
  Interceptor.flush();
  return listener;
}

// Code that calls `onEnter` with the registers, and goes on at the address which that returns.
function makeStub(near, onEnter) {
  const word = Process.pointerSize;
  const [sp, bx] = IS_64_BITS ? ["rsp", "rbx"] : ["esp", "ebx"];
  const callback = new NativeCallback(
    (saved) => {
      const next = saved.add((REGISTERS.length + 1) * word);
      const floats = saved.sub(FXSAVE_BYTES).and(ptr(15).not()).add(FXSAVE_XMM0);
      const slot = (register) => saved.add((REGISTERS.length - 1 - REGISTERS.indexOf(register)) * word);
      const registers = {
        sp: next.add(word + RED_ZONE_BYTES),
        get: (register) => slot(register).readPointer(),
        set: (register, value) => slot(register).writePointer(value),
        xmm: (index) => floats.add(16 * index).readByteArray(8),
      };
      next.writePointer(onEnter(registers));
    },
    "void",
    ["pointer"],
  );
  const stub = Memory.alloc(Process.pageSize, { near, maxDistance: NEAR_BYTES });
  Memory.patchCode(stub, Process.pageSize, (code) => {
    const writer = new X86Writer(code, { pc: stub });
    writer.putLeaRegRegOffset(sp, sp, -RED_ZONE_BYTES - word);
    writer.putPushfx();
    for (const register of REGISTERS) writer.putPushReg(register);
    writer.putMovRegReg(bx, sp);
    writer.putSubRegImm(sp, FXSAVE_BYTES);
    writer.putBytes([...(IS_64_BITS ? [0x48] : []), 0x83, 0xe4, 0xf0]); // and sp, -16
    writer.putBytes([0x0f, 0xae, 0x04, 0x24, 0xfc]); // fxsave [sp]; cld
    writer.putCallAddressWithAlignedArguments(callback, [bx]);
    writer.putBytes([0x0f, 0xae, 0x0c, 0x24]); // fxrstor [sp]
    writer.putMovRegReg(sp, bx);
    for (const register of [...REGISTERS].reverse()) writer.putPopReg(register);
    writer.putPopfx();
    writer.putRetImm(RED_ZONE_BYTES);
    writer.flush();
  });
  allocations.push(stub, callback);
  return stub;
}

function registersOf(context) {
  return {
    sp: context.sp,
    get: (register) => context[register],
    set: (register, value) => (context[register] = value),
    xmm: (index) => context[`xmm${index}`] ?? new ArrayBuffer(8),
  };
}

function argumentSlots(registers, convention) {
  return Array.from({ length: ARGUMENTS }, (_, index) => {
    const register = convention.registers[index];
    const address = registers.sp.add(convention.stack + (index - convention.registers.length) * Process.pointerSize);
    return register
      ? { get: () => registers.get(register), set: (value) => registers.set(register, value) }
      : { get: () => address.readPointer(), set: (value) => address.writePointer(value) };
  });
}

function reportHook(hook, stopId, moment, values, xmm) {
  const [floats, doubles] = [Float32Array, Float64Array].map((Kind) => xmm.map((bytes) => new Kind(bytes)[0]));
  send({ hook, stopId, moment, arguments: values, floats, doubles });
  lastServedMs = Date.now();
  return serve(stopId, false) ?? {};
}

// Returns the function that reports the return.
function reportEntry({ hook, convention }, registers) {
  const slots = argumentSlots(registers, CONVENTIONS[convention]);
  const stopId = (lastStopId += 1);
  const xmm = Array.from({ length: ARGUMENTS }, (_, index) => registers.xmm(index));
  const values = slots.map((slot) => slot.get());
  const { replaced = {} } = reportHook(hook, stopId, "entry", values, xmm);
  for (const [index, value] of Object.entries(replaced)) slots[index].set(ptr(value));
  return () => reportHook(hook, stopId, "return", [], []);
}

function awaitReturn(sp, report) {
  const thread = Process.getCurrentThreadId();
  if (!returnsByThread.has(thread)) returnsByThread.set(thread, []);
  returnsByThread.get(thread).push({ sp, report, address: sp.readPointer() });
  sp.writePointer(returnStub);
}

// Several return at once after a tail call, or if two hooks share an address.
function onReturn({ sp }) {
  const calls = returnsByThread.get(Process.getCurrentThreadId());
  let call;
  do {
    call = calls.pop();
    call.report();
  } while (calls.length && calls.at(-1).sp.compare(sp) < 0);
  return call.address;
}

// Writes a jump over the first instructions, and returns a copy of them that goes on after it.
// `Interceptor.replaceFast` would do the same, but it overwrites 16 bytes, which many functions cannot spare.
function redirect(address, target) {
  const copy = Memory.alloc(Process.pageSize, { near: address, maxDistance: NEAR_BYTES });
  allocations.push(copy);
  Memory.patchCode(copy, Process.pageSize, (code) => {
    const writer = new X86Writer(code, { pc: copy });
    const relocator = new X86Relocator(address, writer);
    let size = 0;
    while (size < JUMP_BYTES) {
      if (relocator.eoi || !(size = relocator.readOne()))
        throw new Error(`the code at ${address} is too short for a hook; hook its caller`);
    }
    relocator.writeAll();
    if (!relocator.eoi) writer.putJmpAddress(address.add(size));
    writer.flush();
  });
  patches.push([address, address.readByteArray(JUMP_BYTES)]);
  const distance = target.sub(address.add(JUMP_BYTES)).toInt32();
  Memory.patchCode(address, JUMP_BYTES, (code) => code.writeU8(0xe9).add(1).writeS32(distance));
  return copy;
}

function removeHooks() {
  for (const [address, bytes] of patches) Memory.patchCode(address, JUMP_BYTES, (code) => code.writeByteArray(bytes));
}

function hooksAt(address) {
  if (!hooksByAddress.has(address)) {
    requireCode(address);
    const hooks = [];
    const stub = makeStub(ptr(address), (registers) => {
      for (const hook of hooks) {
        const reportReturn = reportEntry(hook, registers);
        if (hook.returns) awaitReturn(registers.sp, reportReturn);
      }
      return original;
    });
    returnStub ??= makeStub(ptr(address), onReturn);
    const original = redirect(ptr(address), stub);
    hooksByAddress.set(address, hooks);
  }
  return hooksByAddress.get(address);
}

onAgentThread.hook = (hook) => {
  function onEnter() {
    this.reportReturn = reportEntry(hook, registersOf(this.context));
  }
  function onLeave() {
    this.reportReturn();
  }
  if (hook.is_clock) intercept(hook.address, hook.returns ? { onEnter, onLeave } : { onEnter });
  else hooksAt(hook.address).push(hook);
  return [null];
};
