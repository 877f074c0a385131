"""The commands of the work loop: `init`, `check`, `next`, `fix`, `loop`, `hook`, `report` and `demo`."""
