"""Runs the command line as `python -m lastro`."""

from lastro.cli import main

if __name__ == "__main__":
    main()
