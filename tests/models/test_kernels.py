import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from dtaidistance import dtw as their_dtw
from scipy.spatial.transform import Rotation

from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import KINECT1, LAYOUTS, NITE
from gestured_models.body import channels
from gestured_models.body.bones import bones_of
from gestured_models.body.resampling import segments
from gestured_models.body.vertical import upright
from gestured_models.kernels.dtw import Template, new_sweep, pack, pairwise_costs, subsequence_costs
from gestured_models.kernels.linear import score
from gestured_models.methods.sss.features import compress
from gestured_models.methods.sss_paper.distances import distances_of, informative_pairs, new_pairs
from tests.models import naive

seeded = pytest.mark.parametrize("seed", range(4))
PERFORMED = perform(["throw", "kick"])


def random_problem(seed):
    rng = np.random.default_rng(seed)
    templates = [
        Template(int(rng.integers(3)), rng.random(rng.choice([1, 4, 9]), np.float32))
        for _ in range(rng.integers(1, 120))
    ]
    return templates, rng.random((25, 3), np.float32)


@seeded
def test_the_extractor_equals_the_plain_recurrence(seed):
    templates, stream = random_problem(seed)
    plain = [naive.dtw_last_row(stream[:, channel], values, anywhere=True) for channel, values in templates]
    np.testing.assert_allclose(subsequence_costs(pack(templates), stream).T, plain, rtol=1e-5, atol=1e-6)


@seeded
def test_the_extractor_equals_dtaidistance(seed):
    templates, stream = random_problem(seed)
    for (channel, values), ours in zip(templates, subsequence_costs(pack(templates), stream).T, strict=True):
        _, paths = their_dtw.warping_paths(
            values.astype(float), stream[:, channel].astype(float), psi=(0, 0, len(stream), 0), inner_dist="euclidean"
        )
        np.testing.assert_allclose(ours, paths[-1, 1:], rtol=1e-5, atol=1e-6)


@seeded
def test_frame_by_frame_equals_the_whole_recording(seed):
    templates, stream = random_problem(seed)
    dictionary = pack(templates)
    state = new_sweep(dictionary)
    one_by_one = np.concatenate([subsequence_costs(dictionary, frame[None], state=state) for frame in stream])
    np.testing.assert_array_equal(one_by_one, subsequence_costs(dictionary, stream))


@seeded
def test_pairwise_distances_equal_the_plain_recurrence_and_dtaidistance(seed):
    rng = np.random.default_rng(seed)
    series = [rng.random(rng.integers(1, 12), np.float32) for _ in range(37)]
    plain = np.array([[naive.dtw_last_row(one, other, anywhere=False)[-1] for other in series] for one in series])
    np.testing.assert_allclose(pairwise_costs(series), plain, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(pairwise_costs(series[:3], series), plain[:3], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(
        pairwise_costs(series)[0, 1], their_dtw.distance(series[0], series[1], inner_dist="euclidean"), rtol=1e-5
    )


def test_the_recurrence_is_portable():
    """It names no instruction of any one processor, and runs with none of the optional ones."""
    code = """
import numba, numpy as np
from gestured_models.kernels.recurrence import advance_columns
f = numba.njit(lambda t, c, s: advance_columns(t, c, s, 0, 2, 0, 0, 0), _nrt=False)
columns = np.full(64, np.inf, np.float32)
f(np.ones(64, np.float32), columns, np.full(32, 3, np.float32))
assert columns.tolist() == [2] * 32 + [4] * 32
text = f.inspect_llvm(f.signatures[0])
assert "<32 x float>" in text and "llvm.x86" not in text
"""
    subprocess.run([sys.executable, "-c", code], env={**os.environ, "NUMBA_CPU_NAME": "generic"}, check=True)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_pair_distances_follow_the_paper_and_ignore_place_turn_and_size(layout):
    ((_, poses),) = segments(PERFORMED, layout)
    poses = poses + np.random.default_rng(0).normal(0, 0.02, poses.shape[1:]).astype(np.float32)  # none coincide
    joints = informative_pairs(layout)
    ours = distances_of(new_pairs(layout, joints), poses)
    np.testing.assert_allclose(ours[60], [naive.pair_distance(layout, poses[60], *pair) for pair in joints], rtol=1e-4)
    moved = 0.6 * poses @ Rotation.random(random_state=1).as_matrix() + (1, -2, 3)
    np.testing.assert_allclose(distances_of(new_pairs(layout, joints), moved), ours, atol=1e-4)
    assert len(informative_pairs(KINECT1)) == 171


def test_signed_channels_equal_their_twin_and_ignore_place_heading_and_size():
    ((_, poses),) = segments(PERFORMED, NITE)
    moved = 0.7 * poses @ Rotation.from_euler("y", 0.6).as_matrix() + (1, 0.2, -0.5)
    ours = channels.channels_of(moved)
    np.testing.assert_allclose(ours, channels.channels_of(poses), atol=1e-3)
    np.testing.assert_allclose(ours, naive.channels(moved), atol=1e-3)


@pytest.mark.parametrize("degrees", [-45, 0, 30])
def test_a_tilted_body_is_turned_upright_as_by_the_twin(degrees):
    ((_, poses),) = segments(perform(["bend", "crouch"]), NITE)
    tilted = Rotation.from_euler("x", degrees, degrees=True).apply(poses.reshape(-1, 3)).reshape(poses.shape)
    ours = upright(tilted)
    np.testing.assert_allclose(ours, naive.upright(tilted), atol=1e-3)
    np.testing.assert_allclose(bones_of(ours)[15:, : channels.TORSO], bones_of(poses)[15:, : channels.TORSO], atol=0.05)


@seeded
def test_the_linear_map_and_the_log_equal_numpys(seed):
    rng = np.random.default_rng(seed)
    weights, costs = rng.random((rng.integers(1, 11), 96), np.float32), rng.exponential(5, 96).astype(np.float32)
    features, sums = np.zeros(96, np.int16), np.zeros(len(weights), np.float32)
    numba.njit(lambda *a: (compress(a[0], a[1], a[2]), score(a[3], a[0], a[4])))(
        costs, np.full(96, 0.1, np.float32), features, weights, sums
    )
    np.testing.assert_allclose(features / 32, np.log2(costs + 0.1) - 0.06, atol=0.065)
    np.testing.assert_allclose(sums, weights @ costs, rtol=1e-5)


@pytest.mark.parametrize(("fps", "steps"), [(30, 301), (60, 301), (15, 301), (5, 301), (1, 11)])
def test_any_frame_rate_becomes_thirty_steps_a_second_with_no_delay(fps, steps):
    times = np.arange(10 * fps + 1) / fps
    positions = PERFORMED.tracks[0].positions[0] + times[:, None, None] * (0.1, 0, 0)
    found = segments(Recording.of_one_body(PERFORMED.layout, times, positions), PERFORMED.layout)
    assert sum(len(each.times) for each in found) == steps
    assert len(found) == (11 if fps == 1 else 1)  # a long gap starts afresh
    last_of_each_frame = np.append(np.diff(found[0].times) > 0, True)
    np.testing.assert_allclose(
        found[0].poses[last_of_each_frame, 0, 0] - positions[0, 0, 0],
        0.1 * found[0].times[last_of_each_frame],
        atol=1e-5,
    )
