"""The loop that an agent runs: set-up, goals, the gate, laps and the report."""
