"""Names for the codes in the interface tables. All but the triggers are known from only one source."""

_CONTROL_KINDS = {
    "picture": (0,),
    "button": (1,),
    "check_box": (2,),
    "combo_box": (3, 4),
    "edit_box": (5, 6, 7, 8),
    "list": (9, 10),
    "radio_button": (11,),
    "tab": (12,),
    "progress_bar": (13,),
    "horizontal_scroll_bar": (14,),
    "label": (15, 16),
    "slider": (17, 18),
    "vertical_scroll_bar": (19,),
    "number_label": (20, 21),
    "file_list": (22,),
    "help_text": (24, 25),
    "scrolling_text": (26,),
    "special_button": (27, 28, 31),
    "movie": (29,),
    "graph": (30,),
    "file_combo_box": (32,),
    "minimap": (1001,),
}
CONTROL_KINDS = {code: name for name, codes in _CONTROL_KINDS.items() for code in codes}
FIRST_GAME_WIDGET = 1000
BACKGROUND_KINDS = {
    0: "picture",
    1: "tiled",
    2: "full_screen",
    3: "tiled",
    4: "tiled",
    5: "tiled",
    101: "game_specific",
}
CONTROL_TRIGGERS = {
    1000: "slider_moved",
    1001: "checked",
    1002: "unchecked",
    1003: "selection",
    1004: "double_click",
    1008: "click",
    1009: "enter",
    1010: "pointer_in",
    1011: "pointer_out",
}
FORM_TRIGGERS = {0: "open", 1: "close", 2: "left_press", 8: "right_press"}
UNKNOWN = "unknown"


def control_kind(code: int) -> str:
    return CONTROL_KINDS.get(code, "game_widget" if code >= FIRST_GAME_WIDGET else UNKNOWN)
