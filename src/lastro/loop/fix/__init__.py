"""A fix is a fix only if the number moves: measures a change, and keeps the record whatever the verdict."""
