"""`lastro loop`: the user's agent works on the top item in a worktree, and Lastro measures what came of it."""
