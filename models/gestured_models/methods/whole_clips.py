"""What both published methods do to a pre-cut clip before they compare it with others."""

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.bones import turned
from gestured_models.body.resampling import segments


def all_poses(clip: Recording, layout: Layout, stride: int = 1) -> Floats:
    """(steps, joints, 3) metres, without the gaps in which the body was lost. It can be empty."""
    nobody = np.zeros((0, len(layout.joints), 3), np.float32)
    return np.concatenate([nobody, *(poses[::stride] for _, poses in segments(clip, layout))])


def facing_the_sensor(poses: Floats, layout: Layout, reference: Floats) -> Floats:
    """`poses`, turned about the vertical so that the median of the `reference` poses faces the sensor."""
    across = reference[:, layout.side("Shoulder", "Right")] - reference[:, layout.side("Shoulder", "Left")]
    x, _, z = np.median(across, axis=0)
    return turned(poses, -np.arctan2(z, x))
