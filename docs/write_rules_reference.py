"""Writes the rules reference from the rules' schema and layers. `make docs` runs it, and a test checks the page."""

import json
import sys
from pathlib import Path

from epochal.data import abilities, ai, customisation, effects, maps, objects, schema
from epochal.data.load import load_rules, read_layers
from epochal.data.tunings import TUNINGS

SHARED = {
    "Units, buildings and animals": objects.Fighter,
    "Units, buildings and researches": objects.Purchase,
}
SECTIONS = {
    "`units.NAME`": objects.Unit,
    "`buildings.NAME`": objects.Building,
    "`animals.NAME`": objects.Animal,
    "`sites.NAME`": objects.ResourceSite,
    "`researches.NAME`": schema.Research,
    "`carries`, of a unit or building": objects.Carrier,
    "`units.NAME.flight`": objects.Flight,
    "`auras.NAME`, of a unit or building": effects.Aura,
    "`abilities.NAME`": abilities.Ability,
    "`improvements.TYPE.ATTRIBUTE`": customisation.Improvement,
    "`civilisations.NAME`": customisation.Civilisation,
    "`bonuses.NAME`": customisation.Bonus,
    "`bonus_categories.NAME`": customisation.BonusCategory,
    "`purchasing`": customisation.PurchasingRules,
    "One of the `effects` of a research, a bonus, a wonder or every player": effects.Effect,
    "`groups.NAME`": effects.TypeGroup,
    "`epochs.NAME`": schema.EpochAdvance,
    "`families.NAME`": schema.DamageFamily,
    "`attack_types.NAME`": schema.AttackType,
    "`jobs.NAME`": schema.JobRules,
    "`combat`": schema.CombatRules,
    "`flight`": schema.FlightRules,
    "`economy`": schema.EconomyRules,
    "`construction`": schema.ConstructionRules,
    "`advancing`": schema.AdvanceRules,
    "`formations`": schema.FormationRules,
    "`wildlife`": schema.WildlifeRules,
    "`diplomacy`": schema.DiplomacyRules,
    "`maps`": maps.MapRules,
    "`maps.types.NAME`": maps.MapType,
    "`maps.types.NAME.coast`": maps.Coast,
    "`maps.starts`": maps.StartRules,
    "`maps.ways`": maps.RoadRules,
    "`maps.sea`": maps.SeaRules,
    "`maps.home.NAME`": maps.HomeDeposit,
    "`maps.outlying.NAME`": maps.OutlyingDeposit,
    "`maps.resources.NAME`": maps.ResourceLevel,
    "`ai.easy`, `ai.normal` and `ai.hard`": ai.AiLevel,
    "`ai.openings`": ai.AiOpenings,
    "`ai.openings.NAME`": ai.AiOpening,
    "`ai.economy`": ai.AiEconomy,
    "`ai.town`": ai.AiTown,
    "`ai.scouting`": ai.AiScouting,
    "`ai.recruiting`": ai.AiRecruiting,
    "`ai.fighting`": ai.AiFighting,
    "`ai.walls`": ai.AiWalls,
}


def fields(title, model):
    inherited = {
        name for base in SHARED.values() if base is not model and issubclass(model, base) for name in base.model_fields
    }
    rows = [
        f"| `{name}` | {field.description} |" for name, field in model.model_fields.items() if name not in inherited
    ]
    return [f"### {title}", "", model.__doc__, "", "| Field | Meaning |", "|---|---|", *rows, ""]


def layers(name):
    lines = []
    for layer in read_layers(name):
        lines += [f"- {layer.why}", *(f"  - `{path}` = {json.dumps(value)}" for path, value in layer.set.items())]
    return [*lines, ""]


def page():
    lines = [
        "# Rules reference",
        "",
        "`make docs` writes this page from the rules. [The rules](../concepts/rules.md) explains them.",
        "",
    ]
    lines += ["## Measured on the original", "", *layers("measured"), "## Assumed", "", *layers("assumed")]
    for tuning in TUNINGS:
        lines += [f"## The `{tuning}` tuning", "", *layers(f"tunings/{tuning}")]
    lines += ["## Fields", "", "A field's name ends in its unit. Times are game seconds.", ""]
    for title, model in (SHARED | SECTIONS).items():
        lines += fields(title, model)
    lines += ["## Types", ""]
    rules = load_rules()
    for section in ("units", "buildings", "animals", "sites", "researches", "abilities", "civilisations"):
        lines += [f"- **{section.title()}:** {'; '.join(getattr(rules, section))}."]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "epochal/reference/rules.md"
    path.write_text(page(), encoding="utf-8", newline="\n")
