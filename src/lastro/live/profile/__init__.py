"""The schema of a profile, and the expressions, scripts and builds that it declares."""
