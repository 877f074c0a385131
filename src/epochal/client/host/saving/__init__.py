"""Where saves are kept, and what their list shows of each."""
