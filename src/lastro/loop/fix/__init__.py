"""`lastro fix`: measures a project before and after a change, judges the change, and records the verdict."""
