"""Builds the model files in crates/stanch-model/models. Run it with `python -m training`."""
