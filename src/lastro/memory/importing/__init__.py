"""`lastro findings import`: turns a long Markdown report, or a folder of decision records (ADRs), into findings."""
