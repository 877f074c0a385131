"""`lastro loop`: runs the user's coding agent on the top work item in a git worktree, and judges its change."""
