"""Skeletons from images: the pose model, the tracker around it, video files, and depth. Needs the extra `camera`."""
