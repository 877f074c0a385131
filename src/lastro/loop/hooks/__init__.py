"""The hooks that an agent's client runs when a session starts and when the agent stops."""
