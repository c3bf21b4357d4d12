"""The daemon: its loop, its socket, who is playing, and how it runs unattended."""
