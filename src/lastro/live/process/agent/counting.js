// Counts the calls of functions, and the writes to an address, by where they come from.

const CALLS_MAX = 20_000; // A function that is called more often is no longer counted, as that slows the program.
const STACK_WORDS_SEARCHED = 256;

let counters = [];
let watch = null;

function countCalls(address) {
  const counter = { count: 0, callers: {} };
  function onEnter() {
    const caller = this.context.sp.readPointer();
    counter.callers[caller] = (counter.callers[caller] ?? 0) + 1;
    if ((counter.count += 1) === CALLS_MAX) counter.listener.detach();
  }
  try {
    counter.listener = intercept(address, onEnter);
  } catch {
    counter.count = null; // It is too short for a hook, or has one that cannot be shared.
  }
  return counter;
}

// The first words on the stack that point into the program's code. One of them is where a library was called from.
function returnAddresses(sp, [start, end]) {
  const [[isRead], stack] = readBlocks([sp], STACK_WORDS_SEARCHED * Process.pointerSize);
  const words = isRead ? [...new (IS_64_BITS ? BigUint64Array : Uint32Array)(stack)].map((word) => ptr(word.toString())) : [];
  return words.filter((word) => word.compare(ptr(start)) >= 0 && word.compare(ptr(end)) < 0).slice(0, 8);
}

function onWrite({ type, context }) {
  if (!watch || (type !== "single-step" && type !== "breakpoint")) return false;
  const write = (watch.writes[context.pc] ??= {
    count: 0,
    registers: Object.fromEntries(REGISTERS.map((name) => [name, context[name]])),
    stack: returnAddresses(context.sp, watch.code),
  });
  write.count += 1;
  write.bytes = [...new Uint8Array(readBlocks([watch.address], watch.size)[1])];
  return true;
}

// On Linux, Lastro sets and clears them itself, and this is for when it has been killed.
function removeWatchpoints() {
  for (const thread of watch ? Process.enumerateThreads() : [])
    watch.pieces.forEach((_, index) => thread.unsetHardwareWatchpoint(index));
}

let isHandlerSet = false;

Object.assign(onAgentThread, {
  begin_counting({ addresses }) {
    counters = addresses.map(countCalls);
    return [null];
  },
  end_counting() {
    for (const { listener } of counters) listener?.detach();
    Interceptor.flush();
    return [counters.splice(0).map(({ count, callers }) => ({ count, callers, is_more: count >= CALLS_MAX }))];
  },
  begin_watching({ address, size, code, pieces, sets_registers }) {
    if (!isHandlerSet) Process.setExceptionHandler(onWrite);
    isHandlerSet = true;
    watch = { address, size, code, pieces, sets_registers, writes: {} };
    for (const thread of sets_registers ? Process.enumerateThreads() : [])
      pieces.forEach(([start, width], index) => thread.setHardwareWatchpoint(index, ptr(start), width, "w"));
    return [null];
  },
  end_watching() {
    if (watch.sets_registers) removeWatchpoints();
    const { writes } = watch;
    watch = null;
    return [writes];
  },
});
