"""Runs many jobs: on local workers, in an isolated process or on a Dask cluster."""
