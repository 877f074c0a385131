// Holds the program between ticks, and lets it run for as many as a step asks.

const IDLE_TURNS = 20; // This many idle turns, and then IDLE_MS, without a tick mean that a screen has stopped the ticks.
const IDLE_MS = 250;
const WAIT_POLL_MS = 5;

let stepping = null;
let passes = 0;
let isTickRunning = false;
let wasAnsweredInTick = false;
let idleTurns = 0;
let idleSinceMs = 0;
let waitingSinceMs = null;
let waitTimer = null;

function beginStep(request) {
  // The tick in which the last step gave up may have ended since. It counts for this step, whichever came first.
  stepping = request && { ...request, until: (wasAnsweredInTick ? ticksReported : ticksRun) + request.ticks };
}

// A step is answered with the memory that it asked for.
function endStep() {
  wasAnsweredInTick = isTickRunning;
  answer(stepping, onProgramThread.read);
  stepping = null;
}

// Whether the program may run a tick now.
function passClock(mayLeave) {
  passes += 1;
  while (!isReleased) {
    if (stepping && ticksRun < stepping.until) return true;
    if (stepping) endStep();
    beginStep(serve(CLOCK, mayLeave));
    if (!stepping) break;
  }
  return false;
}

function onTick(mayLeave) {
  if (isTickRunning) ticksRun += 1;
  isTickRunning = false;
  isTickRunning = passClock(mayLeave);
  if (isTickRunning) beginVirtualTick();
  idleTurns = 0;
  return isTickRunning;
}

// On a screen without ticks, each turn of the program's loop uses up one tick of a step.
function onIdle() {
  idleTurns += 1;
  if (idleTurns === IDLE_TURNS) idleSinceMs = Date.now();
  if (idleTurns > IDLE_TURNS && Date.now() - idleSinceMs > IDLE_MS && passClock(true)) stepping.until -= 1;
}

// While the program's thread sleeps until there is input, Frida's thread answers for it.
function serveWhileWaiting() {
  if (waitingSinceMs === null || Date.now() - waitingSinceMs < IDLE_MS) return;
  if (stepping) endStep();
  for (let request; (request = takeRequest(CLOCK)); ) {
    if (request.op === "call") {
      send({ id: request.id, error: "it is waiting for input, so nothing can be called; send it a key or a click" });
    } else if (request.op in onProgramThread) {
      answer(request, onProgramThread[request.op]);
    } else {
      beginStep(request);
      waitingSinceMs = Date.now(); // Input may just have been sent.
      return;
    }
  }
}

Object.assign(onAgentThread, {
  hold({ hooks, after, idle, waits, hold, is_loading }) {
    let isNewFrame = true;
    function onTurn() {
      if (passes || !is_loading) onIdle();
    }
    function onEnter() {
      waitingSinceMs = null;
      if (!isNewFrame) return onTurn();
      isNewFrame = !after.length;
      this.isDue = onTick(hold === "answer");
    }
    function onLeave(result) {
      if (!isReleased) result.replace(ptr(this.isDue ? 1 : 0));
    }
    function onOutput() {
      isNewFrame = true;
      waitingSinceMs = null;
    }
    function onWait() {
      waitingSinceMs = Date.now();
    }
    // With an object, Frida hooks the return too. A program that outlives the agent would return from a wait to nothing.
    const mayOutlive = waits.length && !is_loading;
    const entry = mayOutlive ? onEnter : { onEnter };
    for (const address of hooks) intercept(address, hold === "answer" ? { onEnter, onLeave } : entry);
    for (const address of after) intercept(address, onOutput);
    for (const address of idle) intercept(address, { onEnter: onTurn });
    for (const address of waits)
      intercept(address, mayOutlive ? onWait : { onEnter: onWait, onLeave: () => void (waitingSinceMs = null) });
    // A program that is attached to may be in a wait already.
    if (!is_loading) waitingSinceMs = Date.now();
    if (waits.length) waitTimer = setInterval(serveWhileWaiting, WAIT_POLL_MS);
    return [null];
  },
  progress: () => [passes],
  // A request that has timed out must not be carried out later.
  withdraw({ late }) {
    queue = queue.filter((request) => request.id !== late);
    if (stepping?.id === late) stepping = null;
    return [running === late];
  },
});
