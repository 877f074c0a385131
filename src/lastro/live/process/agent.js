// The Frida agent, which runs inside the program. It knows only bytes and addresses; Python interprets the profile.
//
// Requests arrive on Frida's thread and wait in a queue. The program's own thread carries them out at a *stop*: the
// clock's hook, or another hook that is waiting for instructions. Only requests about the agent itself are answered at
// once. Addresses and whole numbers travel as text, because JSON's numbers have 53 bits.
//
//     in:   {id, op, stopId, ...}, with bytes for a write
//     out:  {id, value} or {id, error}, with bytes for a read;  {hook, stopId, moment, arguments, floats}

const CLOCK = 0;
const LINGER_MS = 30; // For this long after a request, poll quickly for the next.
const EAGER_SLEEP_S = 0.00005;
const IDLE_SLEEP_S = 0.002;
const IDLE_TURNS = 20; // This many idle turns, and IDLE_MS, without a tick mean that a screen has stopped the ticks.
const IDLE_MS = 250;
const ARGUMENTS = 8;
const JUMP_TO_ITSELF = 0xfeeb; // Where a program waits under Wine. Frida would follow it for ever.
const CONVENTIONS = {
  cdecl: { abi: "default", registers: [], stack: 4 },
  stdcall: { abi: "stdcall", registers: [], stack: 4 },
  thiscall: { abi: "thiscall", registers: ["ecx"], stack: 4 },
  fastcall: { abi: "fastcall", registers: ["ecx", "edx"], stack: 4 },
  "system-v": { abi: "default", registers: ["rdi", "rsi", "rdx", "rcx", "r8", "r9"], stack: 8 },
  win64: { abi: "win64", registers: ["rcx", "rdx", "r8", "r9"], stack: 40 },
};

let queue = [];
let running = null;
let stepping = null;
let lastServedMs = 0;
let passes = 0;
let idleTurns = 0;
let lastTickMs = Date.now();
let lastStopId = CLOCK;
let isReleased = false;
const allocations = [];

function readBlocks(addresses, size) {
  const data = new Uint8Array(addresses.length * size);
  const isRead = addresses.map((address, index) => {
    try {
      // Unlike a plain read this raises no fault, which the program's own handlers would see.
      data.set(new Uint8Array(ptr(address).readVolatile(size)), index * size);
      return true;
    } catch {
      return false;
    }
  });
  return [isRead, data.buffer];
}

// Page by page, since Frida's lists of ranges hide its own heap, where `allocate` takes its memory.
function requireWritable(start, size) {
  const end = start.add(size);
  for (let page = start.sub(start.and(Process.pageSize - 1)); page.compare(end) < 0; page = page.add(Process.pageSize))
    if (!Memory.queryProtection(page).includes("w")) throw new Error(`${page} cannot be written`);
}

function toNative(type, value) {
  if (type === "pointer") return ptr(value);
  if (type === "int64") return int64(value);
  return type === "uint64" ? uint64(value) : Number(value);
}

const onProgramThread = {
  read: ({ addresses, size }) => readBlocks(addresses, size),
  write({ address }, data) {
    // Not `writeVolatile`, which touches its copy of the bytes after freeing it, and so sometimes corrupts the heap.
    requireWritable(ptr(address), data.byteLength);
    ptr(address).writeByteArray(data);
    return [null];
  },
  allocate({ size }) {
    allocations.push(Memory.alloc(size));
    return [allocations.at(-1)];
  },
  ranges: () => [Process.enumerateRanges("rw-").map(({ base, size }) => [base, size])],
  call({ address, convention, returns, types, values }) {
    // By default, Frida would catch the faults that the program itself handles.
    const options = { abi: CONVENTIONS[convention].abi, exceptions: "propagate" };
    const callee = new NativeFunction(ptr(address), returns, types, options);
    return [String(callee(...values.map((value, index) => toNative(types[index], value))))];
  },
};

function answer(request, work) {
  running = request.id;
  try {
    const [value, data] = work(request, request.data);
    send({ id: request.id, value }, data);
  } catch (error) {
    send({ id: request.id, error: error.message });
  }
  running = null;
  lastServedMs = Date.now();
}

// Carries out requests until one lets the program go on, and returns that one. With `mayLeave`, returns when idle.
function serve(stopId, mayLeave) {
  while (!isReleased) {
    const index = queue.findIndex((request) => request.stopId === stopId);
    if (index >= 0) {
      const [request] = queue.splice(index, 1);
      if (!(request.op in onProgramThread)) return request;
      answer(request, onProgramThread[request.op]);
    } else {
      const isIdle = Date.now() - lastServedMs > LINGER_MS;
      Thread.sleep(isIdle ? IDLE_SLEEP_S : EAGER_SLEEP_S);
      if (isIdle && mayLeave) break;
    }
  }
  return null;
}

// Whether the program may run a tick now. A step is answered when the program comes back, with the memory asked for.
function passClock(mayLeave) {
  passes += 1;
  while (!isReleased) {
    if (stepping?.ticks > 0) {
      stepping.ticks -= 1;
      return true;
    }
    if (stepping) answer(stepping, onProgramThread.read);
    stepping = null; // It is answered, and `serve` may take long.
    stepping = serve(CLOCK, mayLeave);
    if (!stepping) break;
  }
  return false;
}

function argumentSlots(context, { registers, stack }) {
  return Array.from({ length: ARGUMENTS }, (_, index) => {
    const register = registers[index];
    const address = context.sp.add(stack + (index - registers.length) * Process.pointerSize);
    return register
      ? { get: () => context[register], set: (value) => (context[register] = value) }
      : { get: () => address.readPointer(), set: (value) => address.writePointer(value) };
  });
}

function floatArguments(context) {
  const registers = Array.from({ length: ARGUMENTS }, (_, index) => context[`xmm${index}`]);
  return registers.filter(Boolean).map((bytes) => new Float32Array(bytes)[0]);
}

function reportHook(hook, stopId, moment, values, floats) {
  send({ hook, stopId, moment, arguments: values, floats });
  lastServedMs = Date.now();
  return serve(stopId, false) ?? {};
}

function intercept(address, callbacks) {
  const [[isRead], code] = readBlocks([address], 2);
  if (!isRead) throw new Error(`no code lies at ${address}; check it, and add \`base\` if the program is relocated`);
  if (new Uint16Array(code)[0] === JUMP_TO_ITSELF)
    throw new Error("under Wine the entry point cannot be hooked; hook a function that it calls");
  Interceptor.attach(ptr(address), callbacks);
  Interceptor.flush();
}

const onAgentThread = {
  describe: () => [{ pointer_bytes: Process.pointerSize, base: Process.mainModule.base }],
  hold({ address, hold, idle, is_loading }) {
    function onEnter() {
      this.isDue = passClock(hold === "answer");
      [idleTurns, lastTickMs] = [0, Date.now()];
    }
    function onLeave(result) {
      if (!isReleased) result.replace(ptr(this.isDue ? 1 : 0));
    }
    function onIdle() {
      idleTurns += 1;
      if ((passes || !is_loading) && idleTurns > IDLE_TURNS && Date.now() - lastTickMs > IDLE_MS) passClock(true);
    }
    intercept(address, hold === "answer" ? { onEnter, onLeave } : { onEnter });
    if (idle) intercept(idle, { onEnter: onIdle });
    return [null];
  },
  hook({ hook, address, convention, returns }) {
    function onEnter() {
      const slots = argumentSlots(this.context, CONVENTIONS[convention]);
      this.stopId = lastStopId += 1;
      const values = slots.map((slot) => slot.get());
      const { replaced = {} } = reportHook(hook, this.stopId, "entry", values, floatArguments(this.context));
      for (const [index, value] of Object.entries(replaced)) slots[index].set(ptr(value));
    }
    function onLeave() {
      reportHook(hook, this.stopId, "return", [], []);
    }
    intercept(address, returns ? { onEnter, onLeave } : { onEnter });
    return [null];
  },
  progress: () => [passes],
  // A request that has timed out must not be carried out later.
  withdraw({ late }) {
    queue = queue.filter((request) => request.id !== late);
    if (stepping?.id === late) stepping = null;
    return [running === late];
  },
};

function receive(request, data) {
  recv(receive);
  if (request.op in onAgentThread) {
    try {
      send({ id: request.id, value: onAgentThread[request.op](request)[0] });
    } catch (error) {
      send({ id: request.id, error: error.message });
    }
  } else {
    queue.push({ ...request, data });
  }
}

recv(receive);
// Frida calls this however the link ends, even if Lastro is killed.
rpc.exports.dispose = () => void (isReleased = true);
