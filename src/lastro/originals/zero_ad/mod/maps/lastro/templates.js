// Reads figures from the game's templates, to check a fit against. No scenario can ask for this.
//
// The game resolves the inheritance itself, and then applies the player's technologies and civilisation bonuses.

const FIRST_PLAYER = 1;

g_Commands["lastro-template"] = (sender, { name, paths }) => {
  const template = Engine.QueryInterface(SYSTEM_ENTITY, IID_TemplateManager).GetTemplate(name);
  const figures = paths.map((path) => {
    const listed = Number(path.split("/").reduce((node, key) => node[key], template));
    return ApplyValueModificationsToTemplate(path, listed, FIRST_PLAYER, template);
  });
  g_LastroJournal.happenings.push({ kind: "template", figures });
};
