"""`lastro pipeline`, and the text of its longer answers."""
