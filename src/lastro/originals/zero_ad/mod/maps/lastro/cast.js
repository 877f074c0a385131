// The scenario's things. Outside the game each goes by its id in the scenario, which outlasts its entity: the game
// promotes a soldier by replacing it with a new one.

class Cast {
  constructor() {
    this.entities = new Map();
    this.ids = new Map();
  }

  enter({ barriers, things }) {
    for (const barrier of barriers) this.place(barrier);
    things.forEach((thing, index) => this.assign(index + 1, this.create(thing)));
  }

  assign(id, entity) {
    this.entities.set(id, entity);
    // An old entity keeps its id, because its arrows may still be in the air.
    this.ids.set(entity, id);
  }

  remove(entity) {
    this.entities.delete(this.ids.get(entity));
  }

  living(ids) {
    return ids.filter((id) => this.entities.has(id)).map((id) => this.entities.get(id));
  }

  position(entity) {
    return Engine.QueryInterface(entity, IID_Position).GetPosition2D();
  }

  place({ template, x, z }) {
    const entity = Engine.AddEntity(template);
    const position = Engine.QueryInterface(entity, IID_Position);
    position.JumpTo(x, z);
    position.SetYRotation(0);
    return entity;
  }

  create(thing) {
    const entity = this.place(thing);
    Engine.QueryInterface(entity, IID_Ownership).SetOwner(thing.owner);
    if (thing.hp) Engine.QueryInterface(entity, IID_Health).SetHitpoints(thing.hp);
    if (thing.amount) Engine.QueryInterface(entity, IID_ResourceSupply).SetAmount(thing.amount);
    return entity;
  }
}

Engine.RegisterGlobal("g_LastroCast", new Cast());
