"""What every other part of Lastro stands on: errors, the workspace file and atomic writes."""
