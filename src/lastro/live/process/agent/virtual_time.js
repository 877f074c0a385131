// Replaces the program's clocks and sleeps, so that no time passes while it is held and every run sees the same times.

const START_US = 1_000_000; // Some programs take a time of 0 for "never".
const READS_PER_MS = 50; // A loop that only reads the clock must get to its deadline too.

let virtual = null;

function isProgramThread() {
  virtual.thread ??= Process.getCurrentThreadId();
  return virtual.thread === Process.getCurrentThreadId();
}

// A tick takes as long as the program sleeps in it, and at least its usual length.
function beginVirtualTick() {
  if (!virtual) return;
  virtual.thread = Process.getCurrentThreadId();
  virtual.nowUs = virtual.tickStartUs = Math.max(virtual.nowUs, virtual.tickStartUs + virtual.tickUs);
  virtual.reads = 0;
}

function nowUs() {
  if (isProgramThread() && (virtual.reads += 1) % READS_PER_MS === 0) virtual.nowUs += 1000;
  return virtual.nowUs;
}

function sleepUs(duration) {
  if (isProgramThread()) virtual.nowUs += Math.round(duration);
  else Thread.sleep(duration / 1e6);
  return 0;
}

const nowMs = () => Math.floor(nowUs() / 1000);
const dateUs = () => virtual.epochS * 1e6 + nowUs();

function writeLongs(address, ...values) {
  if (!address.isNull()) values.forEach((value, index) => address.add(index * Process.pointerSize).writePointer(ptr(value)));
  return 0;
}

function writeDate(address, partsPerUs) {
  const date = dateUs();
  return writeLongs(address, Math.floor(date / 1e6), (date % 1e6) * partsPerUs);
}

function dateS(address) {
  const seconds = Math.floor(dateUs() / 1e6);
  writeLongs(address, seconds);
  return ptr(seconds);
}

const readDuration = (address) => Number(address.readLong()) * 1e6 + Number(address.add(Process.pointerSize).readLong()) / 1000;

// By name: the type returned, the parameters' types, and the function.
const C_CLOCKS = {
  SDL_GetTicks: ["uint32", [], nowMs],
  SDL_GetTicks64: ["uint64", [], nowMs],
  SDL_GetPerformanceCounter: ["uint64", [], nowUs],
  SDL_GetPerformanceFrequency: ["uint64", [], () => 1e6],
  SDL_Delay: ["int", ["uint32"], (ms) => sleepUs(ms * 1000)],
  glfwGetTime: ["double", [], () => nowUs() / 1e6],
  time: ["pointer", ["pointer"], dateS],
  gettimeofday: ["int", ["pointer"], (address) => writeDate(address, 1)],
  clock_gettime: ["int", ["int", "pointer"], (_, address) => writeDate(address, 1000)],
  sleep: ["int", ["uint32"], (seconds) => sleepUs(seconds * 1e6)],
  usleep: ["int", ["uint32"], sleepUs],
  nanosleep: ["int", ["pointer"], (address) => sleepUs(readDuration(address))],
};
const WINDOWS_CLOCKS = {
  GetTickCount: ["uint32", [], nowMs],
  GetTickCount64: ["uint64", [], nowMs],
  timeGetTime: ["uint32", [], nowMs],
  QueryPerformanceCounter: ["int", ["pointer"], (address) => (address.writeU64(nowUs()), 1)],
  QueryPerformanceFrequency: ["int", ["pointer"], (address) => (address.writeU64(1e6), 1)],
  Sleep: ["int", ["uint32"], (ms) => sleepUs(ms * 1000)],
};

Object.assign(onAgentThread, {
  virtual_time({ slots, tick_s, epoch_s, conventions }) {
    virtual = { nowUs: START_US, tickStartUs: 0, tickUs: Math.round(tick_s * 1e6), epochS: epoch_s, reads: 0 };
    [C_CLOCKS, WINDOWS_CLOCKS].forEach((clocks, index) => {
      for (const [name, [returns, types, work]] of Object.entries(clocks)) {
        allocations.push(new NativeCallback(work, returns, types, CONVENTIONS[conventions[index]].abi));
        for (const slot of slots[name] ?? []) fillSlot(ptr(slot), allocations.at(-1));
      }
    });
    return [null];
  },
  virtual_now: () => [(virtual?.nowUs ?? 0) / 1e6],
});
