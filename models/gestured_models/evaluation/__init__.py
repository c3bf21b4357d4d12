"""Scoring events against labels, and cross-validation."""
