"""Each module has a `report(run)` that prints one part of the benchmark."""
