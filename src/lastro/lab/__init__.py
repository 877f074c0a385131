"""The scenario lab: scenario, engine, trace, measures, verdict."""
