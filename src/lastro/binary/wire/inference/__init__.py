"""Infers a message's wire layout by running its serialiser in the interpreter."""
