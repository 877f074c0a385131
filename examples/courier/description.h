/* The answer to `describe`. The preprocessor fills in the constants, and joins the lines into one. */
#ifndef DESCRIPTION_H
#define DESCRIPTION_H

#include "fleet.h"

#define QUOTED(...) #__VA_ARGS__
#define AS_TEXT(...) QUOTED(__VA_ARGS__)

#define PLACE_FIELDS "x": {"kind": "number", "axis": 0}, "y": {"kind": "number", "axis": 1}
#define VAN_NAME_FIELD {"kind": "text", "vocabulary": "vans"}
#define NAME_SCHEMA {"type": "string", "pattern": "^[A-Za-z0-9_-]+$", "maxLength": NAME_LENGTH_MAX}
#define PLACE_SCHEMA \
    {"type": "array", "minItems": 2, "maxItems": 2, "items": {"type": "number", "minimum": -5000, "maximum": 5000}}
#define AMOUNT_SCHEMA {"type": "number", "minimum": 0, "maximum": 10000}

static const char DESCRIPTION[] = AS_TEXT({
    "format": 1,
    "version": "1.0",
    "frame": {
        "tick_s": TICK_S,
        "scale": [DECIMETRES_PER_METRE, -DECIMETRES_PER_METRE],
        "origin": [DEPOT_X_DM, DEPOT_Y_DM]
    },
    "tunings": [{"name": "standard", "real": true}],
    "events": {
        "parked": {"van": "number", "name": VAN_NAME_FIELD, PLACE_FIELDS},
        "moved": {"van": "number", "name": VAN_NAME_FIELD, PLACE_FIELDS},
        "delivered": {"van": "number", "name": VAN_NAME_FIELD, PLACE_FIELDS, "order": "text"},
        "invoice": {"order": "text", "amount": "decimal", "due": "date"},
        "violated": {"invariant": "text", "detail": "text"}
    },
    "gauges": {"orders.open": "number", "orders.delivered": "number", "driven_m": "number"},
    "subjects": {"id": "van", "key": ["name"], "introduced_by": ["parked"]},
    "timelines": {
        "route": {"events": ["moved"], "fields": ["x", "y"], "tolerance": 1},
        "orders": {"gauges": "orders"}
    },
    "records": {"invoice": ["order"]},
    "schemas": {
        "setup": {
            "type": "object", "additionalProperties": false, "required": ["date", "vans"],
            "properties": {
                "date": {"type": "string", "format": "date"},
                "vans": {
                    "type": "array", "maxItems": VANS_MAX,
                    "items": {
                        "type": "object", "additionalProperties": false, "required": ["name"],
                        "properties": {"name": NAME_SCHEMA, "at": PLACE_SCHEMA}
                    }
                }
            }
        },
        "command": {
            "type": "object", "additionalProperties": false, "required": ["do", "order", "van", "to"],
            "properties": {"do": {"const": "deliver"}, "order": NAME_SCHEMA, "van": NAME_SCHEMA, "to": PLACE_SCHEMA}
        },
        "overrides": {
            "additionalProperties": false,
            "properties": {
                "van.speed_m_per_s": AMOUNT_SCHEMA,
                "handover.mean_s": AMOUNT_SCHEMA,
                "handover.spread_s": AMOUNT_SCHEMA,
                "price.call_out": AMOUNT_SCHEMA,
                "price.kilometre": AMOUNT_SCHEMA
            }
        }
    }
});

/* The answer to `advise`, for the fuzzer. The calm is long enough for one van to cross the map for every order. */
static const char ADVICE[] = AS_TEXT({
    "invariants": ["mileage"], "settled": "orders.open == 0", "commands_max": 8, "calm_s": 30000
});

#endif
