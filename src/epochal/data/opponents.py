"""The names of the league's opponents, each with the class that plays it."""

OPPONENTS = {
    "early_rush": "armies:EarlyRush",
    "tower_rush": "builders:TowerRush",
    "raider": "armies:Raider",
    "trickle": "armies:Trickle",
    "one_type": "armies:OneType",
    "out_ranger": "shooters:OutRanger",
    "kiter": "shooters:Kiter",
    "wall_in": "builders:WallIn",
    "turtle": "armies:Turtle",
    "boom": "armies:Boom",
    "priests": "specialists:Priests",
    "bombers": "specialists:Bombers",
    "gunships": "specialists:Gunships",
    "prophets": "specialists:Prophets",
    "snipers": "shooters:Snipers",
    "tower_creep": "builders:TowerCreep",
    "lone_raiders": "armies:LoneRaiders",
    "air_raiders": "specialists:AirRaiders",
}
