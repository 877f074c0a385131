"""The development loop that a coding agent follows: choose work, change the remake, measure, and pass the gate.

`checks` measures the workspace, and `goalposts` and `baseline` compare it with an earlier revision. `ranking` decides
what to do next. `fix`, `laps`, `hooks`, `report` and `setup` each implement one command on top of those.
"""
