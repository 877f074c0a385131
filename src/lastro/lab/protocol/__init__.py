"""Any program can be an engine: it answers JSON lines on stdout to JSON lines on stdin.

The manual is docs/lastro/reference/protocol.md.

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
