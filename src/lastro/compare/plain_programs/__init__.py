"""Compares what two plain programs left: their exit statuses, stdout, stderr and files.

Equal bytes are equal. Bytes that differ are split into lines and records, by the declared layout if there is one, and
the pieces are matched. Every byte belongs to a piece, so a layout only explains a difference. The differences that do
not count are those that a person has listed in the workspace file, and each of those lines is reported.
"""
