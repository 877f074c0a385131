"""The schema of the computer players' settings. All are integers, so that a seed always gives the same game."""

from typing import Annotated, Literal

from pydantic import Field

from epochal.data.fields import StrictModel

LEVELS = ("easy", "normal", "hard", "builder")
Opening = Literal["rush", "balanced", "boom", "advance", "defence"]

Number = Annotated[int, Field(ge=0, le=10_000)]
Divisor = Annotated[int, Field(ge=1, le=10_000)]
Length = Annotated[int, Field(ge=1, le=64)]
Share = Annotated[int, Field(ge=0, le=100)]


class AiLevel(StrictModel):
    """The settings of one level of difficulty. `builder` uses those of `normal`."""

    think_s: int = Field(ge=1, le=60, description="Time from one turn to the next")
    citizens: Number = Field(description="Citizens that it wants, unless the unit limit is very high or very low")
    limit_citizens_percent: Share = Field(description="Share of a high unit limit that it fills with citizens")
    towns: Divisor = Field(
        description="Most buildings that train citizens; multiplied if it wants several times `citizens`"
    )
    first_epoch_s: Number = Field(description="Game time before it starts saving for its first advance")
    epoch_s: Number = Field(description="Least time in each later epoch, unless it can easily afford the next")
    guard_percent: Number = Field(
        description="Strength, relative to the enemy's army, that it trains before later advances"
    )
    expected_percent: Number = Field(
        description="Army, relative to the enemy's estimated one, that comes before a third town, or `armed_citizens`"
    )
    army_percent: Number = Field(description="Soldiers for each 100 citizens that it trains before it spends on growth")
    capacity_percent: Number = Field(
        description="Share of its income that its military buildings could spend, before it builds for growth"
    )
    workshops_max: Number = Field(description="Most buildings that train soldiers")
    counter_percent: Share = Field(
        description="How much the enemy types that it has seen affect its choice of soldiers"
    )
    first_attack_s: Number = Field(description="It starts no attack before this, unless it was attacked")
    wave_soldiers: Divisor = Field(description="Fewest soldiers that it attacks with")
    attack_odds_percent: Number = Field(
        description="Strength that it needs to attack, relative to the enemy's known strength"
    )
    retreat_odds_percent: Number = Field(
        description="Strength, relative to the enemies nearby, below which an army retreats"
    )
    home_towers: Number = Field(description="Towers by its first town")
    home_guns: Number = Field(description="Anti-aircraft guns that it builds before it has seen any aircraft")
    wall_towers: Number = Field(description="Towers behind its wall")
    wall_pieces_max: Number = Field(description="Most pieces in a wall; it builds none if more are needed")
    wall_citizens: Number = Field(
        description="Citizens that it needs before it plans a wall or mines stone for defences"
    )
    openings: list[Opening] = Field(
        min_length=1, description="Those that the seed chooses between. With one, it keeps to it"
    )
    scout_citizens: Number = Field(description="Citizens that it needs before it trains a scout")
    unseen_percent: Share = Field(
        description="Share of an economy like its own that it takes the enemy to spend on soldiers out of its sight"
    )
    advance_army_percent: Number = Field(
        description="Price of its army, relative to that of a dear advance, before it saves for one"
    )
    patrol_s: Number = Field(
        description="Time without seeing an enemy soldier after which it sends one or two to look. 0 is never"
    )
    raid_soldiers: Number = Field(
        description="Soldiers in a raid on gatherers. With 0 it neither raids nor attacks from two sides"
    )
    focus_shooters: Number = Field(description="Most shooters in a battle whose targets it chooses")
    battle_orders: Number = Field(
        description="Most targets that it picks, and most groups that it moves, in one turn of a battle"
    )
    stepping_shooters: Number = Field(description="Most shooters in a battle who step back or aside while they reload")
    withdraw_percent: Share = Field(description="Share of hit points below which a soldier who is hit steps back")
    formation_soldiers: Number = Field(
        description="An army up to this size keeps in line, or spreads out where wide splash is to be feared"
    )
    fast_percent: Number = Field(description="Added to the worth of a fast shooter, until it has seen an enemy soldier")
    rear_weight: Number = Field(description="Tiles that a gatherer walks to work one tile farther from the enemy")
    improvement_percent: Number = Field(
        description="How highly it values an improvement, relative to the soldiers that its price would buy"
    )
    specialist_soldiers: Number = Field(
        description="Soldiers for each hero, priest or bomber that it adds. With 0 it has none, and no wonder"
    )


class AiOpening(StrictModel):
    """One way to start a game."""

    barracks_citizens: Number = Field(
        description="Citizens that it needs before its first military building, unless it is raided"
    )
    soldiers: Number = Field(description="Soldiers that it trains before it spends on growth")
    town_percent: Divisor = Field(description="Scales `citizens_per_town`")
    saving_percent: Number = Field(description="Scales `saving_s`")


class AiOpenings(StrictModel):
    """The openings. What it scouts may make it change to `defence`, `rush` or `boom`."""

    length_s: Number = Field(description="Game time after which it plays as in `balanced`")
    rush: AiOpening = Field(description="Soldiers at once")
    balanced: AiOpening = Field(description="A few soldiers, then growth")
    boom: AiOpening = Field(description="An early second town")
    advance: AiOpening = Field(description="An early next epoch")
    defence: AiOpening = Field(description="Against an early army")


class AiEconomy(StrictModel):
    """Gathering and growth."""

    horizon_s: Divisor = Field(
        description="Planning horizon: gatherers are assigned by what it plans to buy in this time"
    )
    hurry_s: Divisor = Field(
        description="Time within which it tries to gather the price of a building, research or epoch"
    )
    overshoot: Number = Field(description="Extra amount that it gathers of each resource that a purchase lacks")
    wish_percent: Share = Field(description="Largest share of the unassigned gatherers that one purchase request takes")
    smoothing_percent: Share = Field(
        ge=1, description="Weight of the current turn in the moving average of gatherers' shares"
    )
    spare_shares: list[Divisor] = Field(
        min_length=5,
        max_length=5,
        description="Weights of food, wood, stone, gold and iron for gatherers that no purchase needs",
    )
    rebalance_s: Divisor = Field(description="Time between moves of gatherers from one resource to another")
    rebalance_percent: Share = Field(description="Largest share of its gatherers that moves at one time")
    dropped_load_max: Number = Field(
        description="Largest load that a gatherer may drop when it moves to another resource"
    )
    haul_weight: Number = Field(
        description="Cost of a tile from a site to its drop-off, where a tile to the site costs 1"
    )
    workers_per_tree: Divisor = Field(description="Most gatherers that it sends to one tree")
    hunters_per_animal: Divisor = Field(description="Most hunters that it sends to one animal")
    haul_tiles: Length = Field(description="A site farther than this from a drop-off needs a new drop-off")
    settlement_workers: Divisor = Field(description="Gatherers at such sites for whom it builds a new drop-off")
    farm_tiles: Length = Field(
        description="It builds farms in place of forage that is farther than this from its first town"
    )
    far_tiles: Length = Field(
        description="It ignores a site this much farther from a drop-off than the best one with room"
    )
    citizens_max: Number = Field(
        description="Most citizens that a high unit limit makes `hard` want; others want less, in proportion"
    )
    citizens_max_percent: Share = Field(description="Largest share of the unit limit that goes to citizens")
    citizens_per_town: Divisor = Field(description="Citizens that it needs for each building that trains them")
    armed_citizens: Number = Field(description="With this many citizens, it trains no more while its army is too small")
    settled_citizens: Number = Field(description="Until it has this many citizens, it reserves the food for them")
    famine_percent: Number = Field(
        description="Food left, relative to the price of the advances up to farms, below which it saves it all"
    )
    unseen_food: Number = Field(description="Food that it assumes in a forage patch that is out of sight")
    settlers_min: Number = Field(
        description="Citizens, beyond one for each town, that it needs to found a town on stored food"
    )
    saving_s: Divisor = Field(
        description="It saves for an epoch once all its citizens could gather the price in this time"
    )
    grown_percent: Share = Field(
        description="It also saves for an epoch once it has this share of the citizens that it wants"
    )
    spare_price_percent: Number = Field(
        description="Stock, relative to a price, at which it can easily afford the purchase"
    )
    research_users: Number = Field(description="Gatherers or soldiers who must benefit before it buys an upgrade")
    payback_s: Number = Field(description="Time in which a research that speeds up gathering must repay its price")
    purchase_s: Divisor = Field(description="Least time between two rounds of purchases")
    hunt_s: Number = Field(description="Time that it expects a hunter to lose on each load by chasing prey")
    fishers_max: Number = Field(description="Most fishing boats")
    fish_tiles: Length = Field(description="It fishes only this near to its first town or a dock")


class AiTown(StrictModel):
    """Placing and repairing buildings."""

    lane_tiles: int = Field(ge=1, le=4, description="Open ground left all round each building")
    plaza_tiles: Length = Field(description="Radius round its first town in which it builds only towers and towns")
    search_tiles: Length = Field(description="Radius in which a plot is first sought; it doubles until there is one")
    outside_wall_tiles: Number = Field(description="Added to the distance of a plot that is outside its wall")
    work_per_builder_s: Divisor = Field(description="Build time for each builder that a building gets")
    citizens_per_foundation: Divisor = Field(
        description="Citizens that it needs for each simultaneous foundation after the first"
    )
    foundations_per_turn: Divisor = Field(description="Most plots that it picks in one turn")
    repair_below_percent: Share = Field(description="Share of hit points below which it repairs a building")
    houses: Number = Field(description="Houses by the first town, for morale")
    soldiers_per_house: Divisor = Field(description="Soldiers that it needs for each of those houses")
    fortify_citizens: Number = Field(
        description="Citizens that it needs for each tower by its first town after three, unless it is raided"
    )
    citizens_per_gun: Divisor = Field(description="Citizens that it needs for each of `home_guns`")
    citizens_per_workshop: Divisor = Field(description="Citizens that it needs for each building that trains soldiers")
    soldiers_per_workshop: Divisor = Field(
        description="Soldiers that its stock must pay for before it adds another such building"
    )


class AiScouting(StrictModel):
    """Exploring the map, and remembering what was seen."""

    scouts: Number = Field(description="Scouts that it keeps")
    survey_scouts: Number = Field(description="Scouts that it keeps while it explores the land for its wall")
    prospectors: Divisor = Field(description="Most citizens who look for resources at once, when it has no scout")
    retrain_s: Number = Field(description="Least time between training two scouts. It grows with each that is lost")
    home_tiles: Length = Field(description="Radius that is explored before it looks for the enemy")
    window_tiles: Length = Field(description="A scout looks this far for unknown ground before it looks everywhere")
    danger_weight: Number = Field(description="Extra cost of each tile of a scout's path that is near armed enemies")
    pull_percent: Number = Field(
        description="Cost of a tile from the likely enemy start, relative to a tile from the scout"
    )
    unknown_per_tile: Divisor = Field(
        description="Unknown tiles that a goal must reveal to be worth one more tile of walking"
    )
    arrived_tiles: Length = Field(description="A scout this near to its goal is given the next goal")
    reach_s: Divisor = Field(description="Time between updates of the ground that its citizens can reach")
    watch_s: Number = Field(description="Time until which a scout watches the way from the enemy's town for aircraft")
    spy_s: Divisor = Field(description="Time after which it sends a scout to the enemy's capital again")
    forget_s: Divisor = Field(description="It forgets a unit that has been out of sight for this long")
    stale_s: Divisor = Field(
        description="In a search, ground that has been out of sight for this long counts as unknown"
    )
    stale_s_per_tile: Number = Field(
        description="Time out of sight that is worth one more tile of walking, in a search"
    )


class AiRecruiting(StrictModel):
    """Choosing soldiers, and estimating the strength of armies."""

    range_percent_per_tile: Number = Field(description="Added to a fighter's strength for each tile of range")
    splash_percent_per_tile: Number = Field(
        description="Added to the damage that it expects of splash as wide as the victim. It grows with the area"
    )
    choice_percent: Share = Field(description="Least worth, relative to the best type's, of a type that it trains")
    siege_families: list[str] = Field(
        description="The families of siege units, which it uses against walls and buildings"
    )
    siege_percent: Share = Field(description="Share of siege units in an army")
    wall_siege_percent: Share = Field(description="Share of siege units once it has seen a wall")
    wall_siege_units: Number = Field(description="Fewest siege units that it takes against a wall")
    tower_percent: Number = Field(
        description="Added to a tower's strength, as it shoots as well as ever until it falls"
    )
    conversion_s: Divisor = Field(description="Time that it expects a priest to need for each conversion")
    kited_percent: Share = Field(
        description="Share of its blows that a soldier lands on a shooter who is about as fast"
    )
    enemy_citizens_max: Number = Field(description="Most citizens that it takes an enemy out of its sight to have")
    price_max_percent: Number = Field(
        description="Highest price of a type that it trains, relative to the cheapest soldier's"
    )
    long_range_percent: Number = Field(description="Added to the worth of a type that shoots as far as a tower")
    outranged_percent: Number = Field(
        description="Added to its usual army, and twice to `citizens_per_town`, where soldiers out-range towers"
    )
    review_s: Divisor = Field(description="Time between two choices of the types to train")
    anti_air_percent: Number = Field(
        description="Anti-aircraft units for each 100 enemy aircraft. It builds half as many guns"
    )
    specialists_max: Number = Field(description="Most priests, and most prophets. It has twice as many bombers")
    ferries_max: Number = Field(description="Most transport ships")
    warships: Number = Field(description="Warships beyond the enemy's number, where it needs the sea")


class AiFighting(StrictModel):
    """Defence and attack."""

    danger_tiles: Length = Field(description="Citizens and scouts keep this far from armed enemies")
    danger_s: Number = Field(description="How long a place stays dangerous after the enemy is out of sight")
    battle_tiles: Length = Field(description="Radius within which fighters count as in one battle")
    refuge_tiles: Length = Field(description="Radius round its first town in which its units take refuge")
    cornered_tiles: Length = Field(description="When a raid comes this near to their refuge, its units stand and fight")
    sally_odds_percent: Number = Field(
        description="Strength, relative to a raid's, at which soldiers go out to meet it"
    )
    safe_odds_percent: Number = Field(
        description="Relative strength of soldiers and towers at which citizens need not fight"
    )
    militia_odds_percent: Number = Field(
        description="Relative strength, with citizens, at which they fight away from the town"
    )
    last_stand_odds_percent: Number = Field(description="Relative strength down to which defenders go on with a fight")
    defenders_per_raider: Divisor = Field(
        description="Most strength that is sent against a raid, as a multiple of its own"
    )
    focus_raiders: Number = Field(description="Against this many raiders or fewer, citizens all attack the weakest")
    last_citizens: Number = Field(
        description="With this many citizens or fewer in a raid, it reserves the price of a new one"
    )
    muster_tiles: Length = Field(description="Distance from its first town to where soldiers gather")
    crowd_tiles: Length = Field(description="Radius of a gathered army, before what its size adds")
    gathered_percent: Share = Field(description="Share of an army that must be together before it goes on")
    wave_per_workshop: Number = Field(description="Fewest soldiers in an attack for each building that trains them")
    wave_growth_percent: Number = Field(description="Added to the least size of an attack by each retreat")
    revenge_percent: Share = Field(
        description="Share of `wave_soldiers` that is enough for a first attack after a raid"
    )
    patience_s: Number = Field(
        description="Time without an attack, beyond `first_attack_s`, after which half as many will do"
    )
    full_percent: Share = Field(description="Share of the unit limit at which it attacks with what it has")
    waves_max: Divisor = Field(description="Most armies attacking at once; further soldiers join the last")
    staging_tiles: Length = Field(description="This far from its goal, an army waits for its stragglers")
    staging_s: Number = Field(description="Longest time that an army waits for stragglers")
    orders_s: Divisor = Field(description="Least time between an army's orders")
    search_parties: Divisor = Field(description="Parties that an army splits into to find an enemy's last entities")
    town_tiles: Length = Field(description="Radius round its towns in which it attacks enemy citizens and buildings")
    tower_morale_percent: Number = Field(description="Added to the hit points of a tower near its owner's town")
    engage_odds_percent: Number = Field(
        description="Strength, relative to the enemies ahead, at which an army starts a battle"
    )
    tower_odds_percent: Number = Field(
        description="Strength, relative to towers, at which an army walks into their range"
    )
    raid_s: Number = Field(description="Least time between two raids")
    flank_percent: Share = Field(description="Share of a large attack that comes from another side")
    flank_odds_percent: Number = Field(
        description="Strength, relative to the enemy's known army, at which it divides an attack"
    )
    reinforce_percent: Share = Field(description="Least size of a reinforcement, relative to the army that it joins")
    wave_soldiers_max: Divisor = Field(description="It sends more soldiers than this as several armies abreast")
    boarding_s: Number = Field(description="Longest time that transports wait for their passengers")
    cast_s: Number = Field(description="Least time between two calamities on buildings")
    against_buildings: list[str] = Field(description="The abilities that it casts on towers and towns, best first")
    against_crowds: list[str] = Field(description="The abilities that it casts on soldiers, best first")
    resign_percent: Share = Field(
        description="It resigns at this relative strength, with no town or twice this share of its citizens left"
    )
    resign_s: Number = Field(description="Time for which its game must look lost before it resigns")


class AiWalls(StrictModel):
    """Planning the wall, which is the minimum cut: the closed line of tiles with the least total cost."""

    reach_tiles: Length = Field(description="Longest walking distance from its first town to a piece of wall")
    enemy_percent: Share = Field(
        description="Share of the distance to an enemy, at the enemy's end, in which no piece goes"
    )
    core_tiles: Length = Field(description="Radius round its first town that is always inside the wall")
    town_tiles: Length = Field(
        description="Radius that should be inside for `citizens`; it grows as the square root of their number"
    )
    piece_cost: int = Field(ge=1, le=100, description="Cost of a tile")
    tiles_per_cost: Divisor = Field(description="Walking distance from the town that adds 1 to a tile's cost")
    town_cost: Share = Field(description="Added to the cost of a tile within `town_tiles`")
    narrow_cost: Share = Field(description="Added to the cost of a tile where there is no room for a gate")
    survey_s: Number = Field(description="Longest that it waits for scouts, once it can build walls")
    review_s: Divisor = Field(description="Time between checks that the wall, as planned, is closed")
    gates_max: Divisor = Field(description="Most gates")
    gate_gap_tiles: Length = Field(description="Least distance between two gates")
    gate_piece_tiles: Number = Field(
        description="Tiles of detour that cost as much as one more piece for a gate's straight run"
    )
    builders: Divisor = Field(description="Pieces that it builds at a time")
    pieces_planned: Number = Field(description="Most pieces that it gathers stone for at a time")
    pieces_spare: Number = Field(description="Extra pieces that it gathers stone for, so that the last are not delayed")
    tower_gap_tiles: Length = Field(description="Least distance between two towers behind the wall")


class AiRules(StrictModel):
    """The computer players' settings."""

    easy: AiLevel = Field(description="A level")
    normal: AiLevel = Field(description="A level, and `builder`")
    hard: AiLevel = Field(description="A level")
    openings: AiOpenings = Field(description="For every level")
    economy: AiEconomy = Field(description="For every level")
    town: AiTown = Field(description="For every level")
    scouting: AiScouting = Field(description="For every level")
    recruiting: AiRecruiting = Field(description="For every level")
    fighting: AiFighting = Field(description="For every level")
    walls: AiWalls = Field(description="For every level")

    def level(self, name: str) -> AiLevel:
        return {"easy": self.easy, "hard": self.hard}.get(name, self.normal)
