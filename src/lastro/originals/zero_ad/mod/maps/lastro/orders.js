// Turns a scenario's order into the commands that a player's clicks would send. The game ignores what it cannot carry
// out, so that is looked for first, and reported.

const cast = g_LastroCast;

class Rejection extends Error {}

/** Those of `entities` that pass the test. With none, the order is rejected. */
function keep(entities, test, reason) {
  const kept = entities.filter(test);
  if (!kept.length) throw new Rejection(reason);
  return kept;
}

function ownerOf(entity) {
  return Engine.QueryInterface(entity, IID_Ownership).GetOwner();
}

function mind(entity) {
  return Engine.QueryInterface(entity, IID_UnitAI);
}

function send(units, command) {
  for (const owner of new Set(units.map(ownerOf))) {
    const entities = units.filter((unit) => ownerOf(unit) === owner);
    ProcessCommand(owner, { ...command, entities, allowCapture: false });
  }
}

function mobile(units) {
  return keep(units, mind, "none of them can move");
}

function go(type, units, { x, z, queued }) {
  send(mobile(units), { type, x, z, queued, targetClasses: { attack: ["Unit", "Structure"] } });
}

function nearest(unit, targets) {
  const distance = (target) => cast.position(unit).distanceTo(cast.position(target));
  return targets.reduce((best, target) => (distance(target) < distance(best) ? target : best));
}

/** Each unit takes the nearest target that suits it. */
function work(type, units, order, suits) {
  const targets = keep(cast.living(order.targets), Boolean, "the target does not exist");
  const choices = (unit) => targets.filter((target) => suits(unit, target));
  for (const unit of keep(mobile(units), (unit) => choices(unit).length, `none of them can ${type} the target`))
    send([unit], { type, target: nearest(unit, choices(unit)), queued: order.queued });
}

function canPatrol(unit) {
  return mind(unit)?.CanPatrol();
}

function canAttack(unit, target) {
  return mind(unit).CanAttack(target) && !IsOwnedByAllyOfPlayer(ownerOf(unit), target);
}

function canGather(unit, target) {
  return Engine.QueryInterface(unit, IID_ResourceGatherer)?.CanGather(target);
}

const VERBS = {
  move: (units, order) => go("walk", units, order),
  attack_move: (units, order) => go("attack-walk", units, order),
  patrol: (units, order) => go("patrol", keep(units, canPatrol, "none of them can patrol"), order),
  attack: (units, order) => work("attack", units, order, canAttack),
  gather: (units, order) => work("gather", units, order, canGather),
  stop: (units) => send(mobile(units), { type: "stop", queued: false }),
  stance: (units, { stance }) => send(mobile(units), { type: "stance", name: stance }),
  delete: (units) => send(units, { type: "delete-entities" }),
};

g_Commands.lastro = (sender, order) => {
  try {
    const units = keep(cast.living(order.units), Boolean, "none of the units exists");
    VERBS[order.do](keep(units, ownerOf, "nature takes no commands"), order);
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    g_LastroJournal.note("rejected", { do: order.do, reason: error.message });
  }
};
