"""Whatever yields skeleton frames: sensors, network sources and files."""
