"""The hooks that a coding agent's client runs when a session starts and when the agent wants to stop."""
