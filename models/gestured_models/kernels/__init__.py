"""The numerical kernels that methods share, and how they are compiled."""
