"""Parameter sweeps: one scenario, run over many seeds and a grid of tuning values."""
