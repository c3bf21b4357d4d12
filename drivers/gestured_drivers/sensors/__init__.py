"""Drivers that need a vendor library. Each runs in a child process, under a supervisor."""
