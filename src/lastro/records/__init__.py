"""Record files, as COBOL programs read and write them, with a copybook as their layout."""
