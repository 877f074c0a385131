"""The host: runs a match for the window, and sends it only what `epochal.sim.view` lets its player know."""
