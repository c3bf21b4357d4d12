"""What every method knows of a body: its joints, evenly spaced steps, channels and segments of movement."""
