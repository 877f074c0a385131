"""`lastro findings`, `lastro canon` and `lastro rules`."""
