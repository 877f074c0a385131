"""The commands of the work loop: `init`, `check`, `next`, `fix`, `loop`, `report` and `demo`."""
