"""Pathfinding: a straight-line check, A* for single units, and flow fields for groups.

The map is a grid of tiles, each open or closed to a mover: a movement class and a player. Other units are not
obstacles here: `movement/collision.py` keeps them apart as they walk.

The simple design would run A* for each unit whenever it is sent somewhere. With thousands of units that is too slow in
four ways, and each has its own remedy:

1. Most paths need no search. So the straight line to the goal is checked first, and the unit walks it if it is clear.
2. The members of a group would all repeat the same search. So they share a flow field (`flow_field.py`): one search
   outwards from the goal stores a direction in each tile, and each member follows the direction under it.
3. A search for an unreachable goal would visit every tile that the unit can reach. So connected regions are labelled
   beforehand (`regions.py`). If the goal is in another region, the search aims at the nearest tile in the unit's own,
   and the unit is marked as `cut_off`.
4. Many long searches in one tick would stall the game. So requests wait in a queue, and each tick has a budget of tiles
   to search (`budget.py`). It counts tiles and not time, so every machine plays the same game. A search that
   needs more is paused until the next tick (`paused_search.py`).

A unit on its own, or in a small group, uses A* (`astar.py`): first a short search, and one without a limit only if that
fails. The path is smoothed into a few waypoints. Waiting units with nearly the same start and goal copy the result of a
long search.

A request begins in `kernel/move_requests.py`, and `planner.py` serves the queue. `orders/group_flow_fields.py` decides
which groups get a flow field. `path_following.py` follows the path, and requests a new one when the map has changed
or the unit has been pushed off it. `heap.py` and `bucket_queue.py` are the priority queues of A* and of the flow
fields.
"""
