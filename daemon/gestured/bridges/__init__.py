"""Subscribers that pass events on to programs that do not speak ZeroMQ."""
