"""Words the events that Python code reports: tribute, diplomacy, resignations, wonders and the like."""

from typing import Any

from epochal.client.common.formatting import attribute_name
from epochal.client.host.messages import Notification, NotificationKind


def announcement(event: dict[str, Any], own_name: str | None) -> Notification | None:
    """Returns what to tell the player of this name, if anything. Most are told to everybody."""
    is_own = event.get("player") == own_name
    who, has = ("You", "have") if is_own else (event.get("player"), "has")
    whom = "you" if event.get("to") == own_name else event.get("to")
    match event["event"]:
        case "tribute":
            text = f"{who} {has} given {event['amount']:,} {event['resource']} to {whom}"
            return Notification(text, NotificationKind.TRIBUTE)
        case "diplomacy":
            deed = f"declared {whom} an ally" if event["relation"] == "ally" else f"declared war on {whom}"
            return Notification(f"{who} {has} {deed}", NotificationKind.DIPLOMACY)
        case "resigned":
            return Notification(f"{who} {has} resigned", NotificationKind.DIPLOMACY)
        case "wonder":
            deed = "completed" if event["standing"] else "lost"
            return Notification(f"{who} {has} {deed} the {event['name']}", NotificationKind.WONDER)
        case "cancelled" if is_own:
            return Notification(f"A Temple has stopped your {event['name']}", NotificationKind.REFUSED)
        case "improved" if is_own:
            text = f"{event['type']} improved: {attribute_name(event['name']).lower()}, level {event['level']}"
            return Notification(text, NotificationKind.RESEARCHED)
    return None
