"""`lastro init`: turns a folder into a workspace, merging with what is there."""
