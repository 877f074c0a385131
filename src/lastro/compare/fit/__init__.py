"""Parameter fitting: finds the tuning values that bring the remake's measures closest to the original's.

`fitting` runs a whole fit. It reads the values to vary (`parameters`), and `search` minimises the loss that `trials`
computes by running the remake. `outcome` reports the result.
"""
