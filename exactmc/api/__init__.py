"""The Python interface. `exactmc` itself exports all of it."""
