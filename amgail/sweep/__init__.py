"""Running every combination of some settings, on this machine or on a Dask cluster."""
