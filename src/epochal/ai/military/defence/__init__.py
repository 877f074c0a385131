"""The defence of its towns: against raids, against what an enemy builds there, and by towers and walls."""
