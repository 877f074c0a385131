"""What a project knows, as plain files: findings, canon, open questions, fixes and rules."""
