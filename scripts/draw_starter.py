"""Draws the starter gestures for their page, as the synthetic performer does them: python scripts/draw_starter.py"""

from pathlib import Path

import numpy as np

from gestured_drivers.motion.performer import STARTER_MOVES, perform
from gestured_drivers.skeleton import KINECT2

FOLDER = Path(__file__).parents[1] / "docs/pictures/starter"
FROM_THE_SIDE = {"kick", "punch", "push", "throw", "bend"}
MOMENTS = (0.2, 0.35, 0.5, 0.68)  # shares of the performance
LATE = {"draw_x", "circle"}  # which are complete only near their end
WIDTH, HEIGHT, SCALE = 100, 140, 54  # pixels of one figure, and pixels a metre


def points(positions):
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in positions)


def picture(move):
    positions = perform([move], pause=0).tracks[0].positions
    positions = positions - positions[0, 0]
    across = -positions[..., 2] - 0.2 if move in FROM_THE_SIDE else positions[..., 0]
    flat = np.stack([WIDTH / 2 + SCALE * across, 84 - SCALE * positions[..., 1]], axis=-1)
    ends = [KINECT2.joints.index(name) for name in ("HandRight", "HandLeft", "FootRight", "Head")]
    moving = [joint for joint in ends if np.ptp(flat[:, joint], axis=0).max() > 0.4 * SCALE]
    figures = []
    for index, moment in enumerate(MOMENTS):
        frame = int(moment * len(flat) * (1.22 if move in LATE else 1))
        bones = "".join(f"M{points(flat[frame, [joint, parent]])}" for joint, parent in KINECT2.bones if joint < 21)
        trails = "".join(f"M{points(flat[: frame + 1, joint])}" for joint in moving)
        x, y = flat[frame, KINECT2.joints.index("Head")]
        figures.append(
            f'<g transform="translate({index * WIDTH})"><path d="{trails}" stroke="#f0a23b" stroke-width="2"/>'
            f'<path d="{bones}" stroke-width="3"/><circle cx="{x:.0f}" cy="{y:.0f}" r="6" fill="#1f9e7d"/></g>'
        )
    size = f'width="{len(MOMENTS) * WIDTH}" height="{HEIGHT}"'
    style = 'fill="none" stroke="#1f9e7d" stroke-linecap="round" stroke-linejoin="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(figures)}</svg>\n'


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in STARTER_MOVES:
        (FOLDER / f"{name}.svg").write_text(picture(name))
