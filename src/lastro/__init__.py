"""Lastro: a workbench for rewriting a legacy system and proving the rewrite against the original."""
