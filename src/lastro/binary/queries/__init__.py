"""Each question that can be put to a binary. An answer is a JSON document, with the same as lines of text."""
