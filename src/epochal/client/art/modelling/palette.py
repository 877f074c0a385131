"""The named colours of procedural models. `looks.toml` writes them in lower case."""

from epochal.client.art.modelling.shapes import Paint


def _paint(rgb: int, player_share: float = 0) -> Paint:
    return rgb >> 16, rgb >> 8 & 255, rgb & 255, round(255 * player_share)


def shaded(paint: Paint, brightness: float) -> Paint:
    red, green, blue = (min(255, round(channel * brightness)) for channel in paint[:3])
    return red, green, blue, paint[3]


PLAYER = _paint(0xFFFFFF, 1)
PLAYER_DARK = _paint(0xB4B4B4, 1)
PLAYER_ROOF = _paint(0xE0D8D0, 0.84)
PLAYER_LIGHT = _paint(0xFFFFFF, 0.55)

SKIN = _paint(0xF2BC8E)
HAIR = _paint(0x5C3A22)
BLOND = _paint(0xE6B450)
LINEN = _paint(0xEEE2C4)
WHITE = _paint(0xF6F3EA)
BLACK = _paint(0x34323A)
LEATHER = _paint(0x8A5632)
FUR = _paint(0xB48450)
RED = _paint(0xD0402F)
GREEN = _paint(0x2FA860)

WOOD = _paint(0xB07C48)
TIMBER = _paint(0x70492C)
STRAW = _paint(0xE2BE68)
THATCH = _paint(0xCDA456)
EARTH = _paint(0xA88660)
SOIL = _paint(0x7A5636)
CLAY = _paint(0xC6A070)
SAND = _paint(0xE6CC98)
TILE = _paint(0xDDA878)
BRICK = _paint(0xB87458)
ASHLAR = _paint(0xC4A88C)
STONE = _paint(0xBAB6AC)
ROCK = _paint(0x8E8A86)
COBBLE = _paint(0xA69C8A)
SLATE = _paint(0x5E6674)
CONCRETE = _paint(0xCAC7BC)
ASPHALT = _paint(0x7C7D80)
GLASS = _paint(0x6FAED0)
LAPIS = _paint(0x24489C)
BASALT = _paint(0x54484A)
SHADOW = _paint(0x3A2E2A)

BRONZE = _paint(0xC48A2C)
GOLD = _paint(0xFFD040)
STEEL = _paint(0xCDD5DE)
IRON = _paint(0x5A5E68)
RUST = _paint(0xB4552E)
KHAKI = _paint(0xBCA470)
OLIVE = _paint(0x77824A)
DRAB = _paint(0x6E6048)
GREY = _paint(0x87909A)
ALLOY = _paint(0xE4EAF0)
GLOW = _paint(0x70F4FF)
VIOLET = _paint(0xC070FF)
FIRE = _paint(0xFF9A28)
LAVA = _paint(0xFF6A14)

LEAF = _paint(0x5C9E3C)
LIME = _paint(0x8CB844)
NEEDLE = _paint(0x35784A)
AMBER = _paint(0xD49A38)
CHESTNUT = _paint(0x9C5C30)
TAWNY = _paint(0xEC9638)
HIDE = _paint(0x9A9490)
MAUVE = _paint(0x96808C)
PINK = _paint(0xE0A498)

PAINTS: dict[str, Paint] = {name.lower(): paint for name, paint in globals().items() if name.isupper()}
