"""Drivers that need no vendor library: recordings, generated people and the network."""
