"""The monitor: a local web page to watch the daemon, teach it, and label recordings."""
