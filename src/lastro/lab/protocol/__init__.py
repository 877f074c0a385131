"""The engine protocol, by which any program can be an engine: JSON lines over its stdin and stdout.

A message from the lab is called an ask, after its key. The manual is docs/lastro/reference/protocol.md.

    lab                                             engine
    {"ask": "describe", "format": 1}                {"format": 1, "events": {...}, ...}
    {"ask": "plan", REQUEST, "read": [...]}         {"gauges": {...}, ...}
    {"ask": "prepare"}                              {"progress": ...}*  {}
    {"ask": "start", REQUEST, "kinds": [...]}       {"event": ...}*     {}
    {"ask": "step", "commands": [...], ...}         {"event": ...}*     {"finished": false}
    {"ask": "gauges", "names": [...]}               {"gauges": {...}}
    {"ask": "hash"}                                 {"state_hash": "..."}
    {"ask": "end"}                                  {}

`start` repeats the request, so an engine remembers nothing between runs, and any process can take any ask. An engine
answers `{}` to an ask that it does not know, which is what makes nearly all of them optional.
"""
