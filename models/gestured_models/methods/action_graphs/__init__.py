"""Hierarchical action graphs: part-based clusters, motion features, and a graph of postures for each action."""
