"""Held poses: ranges of measures, detecting them frame by frame, and learning them from takes."""
