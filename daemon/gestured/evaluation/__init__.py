"""Recognition over files, and reports on how well it went."""
