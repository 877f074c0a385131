// Notes what happens in the game, and hands it over after each turn. translation.py describes the report.
//
// The game's own messages leave too much out, such as the size of a fatal blow, so this watches its methods instead.
// Each still runs as written.

const SAMPLE_EVERY_MS = 1000;

const scenario = InitAttributes.settings.Lastro;
const cast = g_LastroCast;

class Journal {
  constructor() {
    this.kinds = new Set([...scenario.kinds, "died", "captured"]);
    this.happenings = [];
    this.sampled = new Map();
    this.opening = null;
  }

  note(kind, fields) {
    if (this.kinds.has(kind)) this.happenings.push({ kind, ...fields });
  }

  noteAbout(kind, entity, fields) {
    if (cast.ids.has(entity)) this.note(kind, { unit: cast.ids.get(entity), ...fields });
  }

  noteWithPlace(kind, entity, fields) {
    if (!this.kinds.has(kind)) return;
    const { x, y } = cast.position(entity);
    this.noteAbout(kind, entity, { x, y, ...fields });
  }

  open() {
    cast.enter(scenario);
    for (const [id, entity] of cast.entities) {
      this.noteWithPlace("spawned", entity, { hp: hitPoints(entity) });
      this.sampled.set(id, cast.position(entity));
    }
    this.opening = this.take();
  }

  sampleMovement() {
    for (const [id, entity] of cast.entities) {
      const place = cast.position(entity);
      if (place.distanceTo(this.sampled.get(id)) > 0) this.noteWithPlace("moved", entity);
      this.sampled.set(id, place);
    }
  }

  report() {
    if (!this.opening) this.open();
    const timeMs = Engine.QueryInterface(SYSTEM_ENTITY, IID_Timer).GetTime();
    // Before the first turn the game also asks on behalf of its computer players, and adds to the answer.
    if (timeMs === 0) return { ...this.opening };
    if (timeMs % SAMPLE_EVERY_MS === 0 && this.kinds.has("moved")) this.sampleMovement();
    return this.take();
  }

  take() {
    const players = Engine.QueryInterface(SYSTEM_ENTITY, IID_PlayerManager).GetAllPlayers();
    const stocks = players.map((player) => QueryPlayerIDInterface(player).GetResourceCounts());
    return { happenings: this.happenings.splice(0), stocks };
  }
}

const journal = new Journal();

function hitPoints(entity) {
  return Engine.QueryInterface(entity, IID_Health)?.GetHitpoints() ?? null;
}

/** Calls `watcher` before each call of a component's method. If that returns a function, it is called afterwards. */
function watch(component, method, watcher) {
  const original = component.prototype[method];
  component.prototype[method] = function (...parameters) {
    const afterwards = watcher(this, ...parameters);
    const result = original.apply(this, parameters);
    afterwards?.(result);
    return result;
  };
}

watch(Attack, "PerformAttack", ({ entity }) => journal.noteWithPlace("fired", entity));

watch(Health, "TakeDamage", ({ entity }, amount, attacker) => {
  const before = hitPoints(entity);
  if (!amount || !before) return;
  journal.noteAbout("damage", entity, { amount, hp: Math.max(before - amount, 0), source: cast.ids.get(attacker) });
});

watch(Health, "HandleDeath", ({ entity }) => {
  // A promoted soldier's old entity lingers until the turn ends, and its death is nobody's.
  if (cast.entities.get(cast.ids.get(entity)) !== entity) return;
  journal.noteWithPlace("died", entity);
  cast.remove(entity);
});

watch(Promotion, "SetPromotedEntity", ({ entity }, successor) => {
  cast.assign(cast.ids.get(entity), successor);
  journal.noteAbout("upgraded", successor, { hp: hitPoints(successor) });
});

watch(Trigger, "OnGlobalOwnershipChanged", (trigger, { entity, from, to }) => {
  if (from !== INVALID_PLAYER && to !== INVALID_PLAYER) journal.noteAbout("captured", entity, { owner: to });
});

// A site is not told who takes from it.
let gathering = INVALID_ENTITY;

watch(ResourceGatherer, "PerformGather", ({ entity }) => {
  gathering = entity;
});

watch(ResourceSupply, "TakeResources", (site) => ({ amount, exhausted }) => {
  if (amount) journal.noteAbout("gathered", gathering, { resource: site.GetType().generic, amount });
  if (!exhausted) return;
  journal.noteWithPlace("depleted", site.entity);
  cast.remove(site.entity);
});

watch(ResourceDropsite, "ReceiveResources", (dropsite, offered, gatherer) => (taken) => {
  for (const [resource, amount] of Object.entries(taken))
    if (amount) journal.noteAbout("deposited", gatherer, { resource, amount });
});

// The HTTP interface answers with whatever this returns, which is otherwise a dump of every entity.
AIInterface.prototype.GetFullRepresentation = () => journal.report();

Engine.RegisterGlobal("g_LastroJournal", journal);
