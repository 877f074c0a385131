"""The schema of the numbers that steer the computer players. All are whole, so that a seed gives one game."""

from typing import Annotated

from pydantic import Field

from epochal.data.fields import Model

LEVELS = ("easy", "normal", "hard", "builder")

Number = Annotated[int, Field(ge=0, le=10_000)]
Divisor = Annotated[int, Field(ge=1, le=10_000)]
Length = Annotated[int, Field(ge=1, le=64)]
Share = Annotated[int, Field(ge=0, le=100)]


class Level(Model):
    """What sets one level of difficulty apart. `builder` uses the numbers of `normal`."""

    think_s: int = Field(ge=1, le=60, description="Time from one turn to the next")
    citizens: Number = Field(description="Citizens that it wants under an ordinary unit limit, or none")
    limit_citizens_percent: Share = Field(description="Share of a high unit limit that it wants as citizens")
    towns: Divisor = Field(description="Most buildings that train citizens, for each `citizens` that it wants")
    first_epoch_s: Number = Field(description="Time before it saves to leave the first epoch")
    epoch_s: Number = Field(description="Least time in each later epoch, unless it has the next one's price to spare")
    guard_percent: Number = Field(description="Strength that comes before the next epoch, against the enemy's army")
    army_percent: Number = Field(description="Soldiers that come before research, for each 100 citizens")
    workshops_max: Number = Field(description="Most buildings that train soldiers")
    counter_percent: Share = Field(description="Weight of the enemies that it has seen in its choice of soldiers")
    first_attack_s: Number = Field(description="It starts no attack before this, unless it was attacked")
    wave_soldiers: Divisor = Field(description="Fewest soldiers that it attacks with")
    attack_odds_percent: Number = Field(description="Strength that it wants for an attack, against what it knows of")
    retreat_odds_percent: Number = Field(description="Strength, against that of the enemy at hand, at which it leaves")
    home_towers: Number = Field(description="Towers by its first town")
    wall_towers: Number = Field(description="Towers behind its wall")
    wall_pieces_max: Number = Field(description="Longest wall that it starts")


class Economy(Model):
    """Gathering and growth."""

    horizon_s: Divisor = Field(description="Gatherers are shared out by what it means to buy in this time")
    hurry_s: Divisor = Field(description="Time in which it tries to gather for a building, a research or an epoch")
    overshoot: Number = Field(description="Resource that it gathers for beyond what a purchase lacks")
    wish_percent: Share = Field(description="Most of the gatherers still free that any one purchase takes")
    smoothing_percent: Share = Field(ge=1, description="Weight of the present turn in those shares")
    spare_shares: list[Divisor] = Field(
        min_length=5, max_length=5, description="Of food, wood, stone, gold and iron, for work beyond its plans"
    )
    rebalance_s: Divisor = Field(description="Time between moves from one resource to another")
    rebalance_percent: Share = Field(description="Most of its gatherers that one such move takes")
    dropped_load_max: Number = Field(description="Largest load that a gatherer gives up in such a move")
    haul_weight: Number = Field(description="Cost of a tile from a site to its drop-off, against one to the site")
    workers_per_tree: Divisor = Field(description="Most who are sent to one tree")
    hunters_per_animal: Divisor = Field(description="Most who are sent to one animal")
    haul_tiles: Length = Field(description="A site farther than this from a drop-off wants a new one")
    settlement_workers: Divisor = Field(description="Gatherers at such sites who make a new drop-off worth its price")
    farm_tiles: Length = Field(description="Wild food farther than this from the first town gives way to farms")
    far_tiles: Length = Field(description="A site this much farther from a drop-off than a free one is left alone")
    citizens_max: Number = Field(description="Most citizens under any unit limit")
    citizens_max_percent: Share = Field(description="Most of the unit limit that goes to citizens")
    citizens_per_town: Divisor = Field(description="Citizens that it needs for each building that trains them")
    settled_citizens: Number = Field(description="Until it has so many, their price comes before all but defence")
    famine_percent: Number = Field(description="Food left, against the epochs up to farms, below which it is all saved")
    unseen_food: Number = Field(description="What it reckons on in a forage patch that is out of sight")
    settlers_min: Number = Field(description="Citizens, beyond one a town, with which it founds a town on stored food")
    saving_s: Divisor = Field(description="It saves for an epoch once all its citizens could earn it in this time")
    grown_percent: Share = Field(description="Or once it has this share of the citizens that it wants")
    spare_price_percent: Number = Field(description="Stock, against a price, at which it has that price to spare")
    research_users: Number = Field(description="Gatherers or soldiers who must gain from a research")


class Town(Model):
    """Laying out and mending buildings."""

    lane_tiles: int = Field(ge=1, le=4, description="Open ground left all round each building")
    plaza_tiles: Length = Field(description="Round the first town, kept free of all but towers")
    search_tiles: Length = Field(description="Radius in which a plot is first sought; it doubles until there is one")
    outside_wall_tiles: Number = Field(description="How much farther a plot outside its wall seems")
    work_per_builder_s: Divisor = Field(description="A building gets a builder for each this much work")
    citizens_per_foundation: Divisor = Field(description="Citizens for each foundation at a time, beyond the first")
    foundations_per_turn: Divisor = Field(description="Most plots that it picks in one turn")
    repair_below_percent: Share = Field(description="Hit points under which a building is mended")
    houses: Number = Field(description="Houses by the first town, for morale")
    fortify_citizens: Number = Field(description="Citizens that it has before it builds for war")
    citizens_per_workshop: Divisor = Field(description="Citizens who keep one building training soldiers")
    soldiers_per_workshop: Divisor = Field(description="Soldiers that its stock must pay for to add another")


class Scouting(Model):
    """Finding things out, and remembering them."""

    scouts: Number = Field(description="Scouts that it keeps")
    survey_scouts: Number = Field(description="Scouts while its wall waits for the land to be known")
    prospectors: Divisor = Field(description="Most citizens who look for work at once, when it has no scout")
    retrain_s: Number = Field(description="Least time between training two. It grows with each that is lost")
    home_tiles: Length = Field(description="Radius that is explored before it looks for the enemy")
    window_tiles: Length = Field(description="A scout looks this far for unknown ground before it looks everywhere")
    danger_weight: Number = Field(description="Cost of a tile of its way that is near armed enemies")
    pull_percent: Number = Field(description="Cost of a tile from what it seeks, against one from the scout")
    unknown_per_tile: Divisor = Field(description="Unknown tiles in sight of a place that are worth a tile's walk")
    arrived_tiles: Length = Field(description="A scout this near its goal gets the next")
    reach_s: Divisor = Field(description="Time between working out what its citizens can walk to")
    spy_s: Divisor = Field(description="Time after which it wants another look at the enemy's capital")
    forget_s: Divisor = Field(description="A unit that has been out of sight for so long is forgotten")
    stale_s: Divisor = Field(description="Ground unseen for so long is as good as unknown in a search")
    stale_s_per_tile: Number = Field(description="Staleness that is worth a tile's walk")


class Recruiting(Model):
    """Choosing soldiers and weighing armies."""

    range_percent_per_tile: Number = Field(description="Added to a fighter's strength by its range")
    splash_percent_per_tile: Number = Field(description="Added to a fighter's strength by its splash")
    choice_percent: Share = Field(description="Worth, against the best type's, down to which it trains a type")
    siege_families: list[str] = Field(description="The families that are kept for walls and buildings")
    siege_percent: Share = Field(description="Their share of an army")
    wall_siege_percent: Share = Field(description="Their share once it has seen a wall")
    wall_siege_units: Number = Field(description="Fewest of them that it takes against a wall")


class Fighting(Model):
    """Defence and attack."""

    danger_tiles: Length = Field(description="Citizens and scouts keep this far from armed enemies")
    danger_s: Number = Field(description="How long a place stays dangerous after the enemy is out of sight")
    battle_tiles: Length = Field(description="Radius within which fighters count as in one battle")
    refuge_tiles: Length = Field(description="Radius of the first town, in which its people take refuge")
    cornered_tiles: Length = Field(description="When a raid comes this near their refuge, they stand and fight")
    sally_odds_percent: Number = Field(description="Strength at which soldiers go out to meet a raid")
    safe_odds_percent: Number = Field(description="Strength of soldiers and towers at which citizens are not needed")
    militia_odds_percent: Number = Field(description="Strength at which citizens fight away from the town")
    last_stand_odds_percent: Number = Field(description="Strength at which they fight in it")
    defenders_per_raider: Divisor = Field(description="Most soldiers who are sent against each raider")
    focus_raiders: Number = Field(description="Against this many or fewer, citizens and towers all pick the weakest")
    last_citizens: Number = Field(description="Down to this many in a raid, it keeps the price of one to start again")
    muster_tiles: Length = Field(description="From the first town to where soldiers gather")
    crowd_tiles: Length = Field(description="Slack in the radius of a gathered army")
    gathered_percent: Share = Field(description="Share of an army that must be together before it goes on")
    wave_per_workshop: Number = Field(description="Fewest soldiers in an attack for each building that trains them")
    wave_growth_percent: Number = Field(description="Added to the fewest by each retreat")
    revenge_percent: Share = Field(description="Share of the fewest that will do for a first attack, after a raid")
    patience_s: Number = Field(description="Time with no attack, beyond `first_attack_s`, after which half as many go")
    full_percent: Share = Field(description="Share of the unit limit at which it attacks with what it has")
    waves_max: Divisor = Field(description="Most armies in the field; further soldiers join the last")
    staging_tiles: Length = Field(description="This far from its goal, an army waits for its stragglers")
    staging_s: Number = Field(description="Longest that it waits")
    orders_s: Divisor = Field(description="Least time between an army's orders")
    search_parties: Divisor = Field(description="Parties that an army splits into to find what is left")


class Walls(Model):
    """Where the wall goes. The cut minimises the total cost of its tiles."""

    reach_tiles: Length = Field(description="Longest walk from the first town to a piece")
    enemy_percent: Share = Field(description="Share of the way, at the enemy's end, where no piece goes")
    core_tiles: Length = Field(description="Radius that is always inside")
    town_tiles: Length = Field(description="Radius that should be inside, for `citizens`; it grows with their root")
    piece_cost: int = Field(ge=1, le=100, description="Cost of a tile")
    tiles_per_cost: Divisor = Field(description="Walk from the town that adds 1")
    town_cost: Share = Field(description="Added within `town_tiles`")
    narrow_cost: Share = Field(description="Added where there is no room for a gate")
    survey_s: Number = Field(description="Longest that it waits for scouts, once it can build walls")
    review_s: Divisor = Field(description="Time between checks that the wall, as planned, is closed")
    gates_max: Divisor = Field(description="Most gates")
    gate_gap_tiles: Length = Field(description="Least distance between two")
    gate_piece_tiles: Number = Field(description="Detour that is as bad as one more piece for a gate's straight run")
    builders: Divisor = Field(description="Pieces that it builds at a time")
    pieces_planned: Number = Field(description="Most pieces that it gathers stone for at a time")
    pieces_spare: Number = Field(description="Pieces beyond the plan that it gathers for, so the last are not slow")
    tower_gap_tiles: Length = Field(description="Least distance between two towers behind the wall")


class Ai(Model):
    """The computer players."""

    easy: Level = Field(description="A level")
    normal: Level = Field(description="A level, and `builder`")
    hard: Level = Field(description="A level")
    economy: Economy = Field(description="For every level")
    town: Town = Field(description="For every level")
    scouting: Scouting = Field(description="For every level")
    recruiting: Recruiting = Field(description="For every level")
    fighting: Fighting = Field(description="For every level")
    walls: Walls = Field(description="For every level")

    def level(self, name: str) -> Level:
        return {"easy": self.easy, "hard": self.hard}.get(name, self.normal)
