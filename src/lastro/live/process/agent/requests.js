// The Frida agent, which runs inside the program. It knows only bytes and addresses; Python interprets the profile.
// The files of this folder are joined into one script, this one first, and each adds its requests to the tables here.
//
// Requests arrive on Frida's thread and wait in a queue. The program's own thread carries them out at a *stop*: the
// clock's hook, or another hook that is waiting for instructions. Only requests about the agent itself are answered at
// once. Addresses and whole numbers travel as text, because JSON's numbers have 53 bits.
//
//     in:   {id, op, stopId, ...}, with bytes for a write
//     out:  {id, value, ticks} or {id, error}, with bytes for a read;  {hook, stopId, moment, arguments, floats, doubles}

const CLOCK = 0;
const LINGER_MS = 30; // For this long after a request, poll quickly for the next.
const EAGER_SLEEP_S = 0.00005;
const IDLE_SLEEP_S = 0.002;
const LEAVING_S = 0.05; // For the held thread to get out of the agent's code before that is unloaded.
const IS_64_BITS = Process.pointerSize === 8;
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
let lastServedMs = 0;
let isReleased = false;
let ticksRun = 0;
let ticksReported = 0;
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

const onAgentThread = {
  describe: () => [{ pointer_bytes: Process.pointerSize, base: Process.mainModule.base }],
};

function reply(request, work) {
  try {
    const [value, data] = work(request, request.data);
    send({ id: request.id, value, ticks: ticksRun }, data);
    ticksReported = ticksRun;
  } catch (error) {
    send({ id: request.id, error: error.message });
  }
}

function answer(request, work) {
  // A call may reach a hook, whose requests are then answered inside this one.
  const outer = running;
  running = outer ?? request.id;
  reply(request, work);
  running = outer;
  lastServedMs = Date.now();
}

function takeRequest(stopId) {
  const index = queue.findIndex((request) => request.stopId === stopId);
  return index >= 0 ? queue.splice(index, 1)[0] : null;
}

// Carries out requests until one lets the program go on, and returns that one. With `mayLeave`, returns when idle.
function serve(stopId, mayLeave) {
  while (!isReleased) {
    const request = takeRequest(stopId);
    if (request) {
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

// The hooks go while the program is still held, so that it cannot be running the bytes that are put back.
function release() {
  clearInterval(waitTimer);
  removeWatchpoints();
  removeHooks();
  Interceptor.detachAll();
  Interceptor.flush();
  isReleased = true;
  Thread.sleep(LEAVING_S);
}

function receive(request, data) {
  recv(receive);
  if (request.op in onAgentThread) reply(request, onAgentThread[request.op]);
  else queue.push({ ...request, data });
}

recv(receive);
// Frida calls this however the link ends, even if Lastro is killed.
rpc.exports.dispose = release;
