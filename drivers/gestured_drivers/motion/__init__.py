"""The motion generator, which is the one source of made-up movement."""
