"""The screens on which civilisations are compared, chosen and built."""
