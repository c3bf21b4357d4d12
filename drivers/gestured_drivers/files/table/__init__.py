"""Skeleton tables: finding what their columns mean, reading them and writing them."""
