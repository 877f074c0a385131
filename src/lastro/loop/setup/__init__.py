"""`lastro init`: turns a folder into a workspace, and merges with the files that are already there."""
