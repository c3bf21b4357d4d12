"""From skeleton frames to gestures: features, methods, training and scoring."""
