"""`lastro report`: one self-contained HTML page that shows a reviewer the state of the remake."""
