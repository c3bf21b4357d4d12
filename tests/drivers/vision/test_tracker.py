"""The pose tracker on real images. Moving an image by a known amount gives a known movement in the room."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gestured_drivers.sensors.floor_alignment import FloorAlignment
from gestured_drivers.sensors.reports import NO_FLOOR, Reading
from gestured_drivers.skeleton import KINECT1, LOST, TRACKED, Frame
from gestured_drivers.vision import weights
from gestured_drivers.vision.floor import Uprightness, floor_normal
from gestured_drivers.vision.shots import Shot
from gestured_drivers.vision.video import video_shots
from tests.drivers.vision.footage import REALSENSE, WEBCAM, images_of, joint, moved, tracked, two_people


def only_track(images, **options):
    (track,) = tracked(images, **options).tracks
    return track


def test_the_network_gives_the_same_landmarks_without_its_silhouette(swiping):
    from gestured_drivers.vision.network import Network, without_output

    published = weights.load_weights()[weights.LANDMARKS]
    whole, pruned = Network(published), Network(without_output(published, 2))
    for network in (whole, pruned):
        network.feed(swiping[0][150:406, 200:456], 0)
        network.run()
    for ours, theirs in zip(pruned.outputs, whole.outputs[:2] + whole.outputs[3:], strict=True):
        np.testing.assert_allclose(ours(), theirs(), atol=1e-3)


def test_a_person_has_their_size_their_place_and_their_own_left_and_right(swiping):
    track = only_track(swiping)
    assert len(track.frames) >= len(swiping) - 3
    assert (np.median(track.confidence, axis=0) == TRACKED).all()
    assert 1.3 < (joint(track, "Head") - joint(track, "AnkleLeft"))[0, 1] < 1.7
    assert 0.25 < (joint(track, "ShoulderRight") - joint(track, "ShoulderLeft"))[0, 0] < 0.45
    assert np.ptp(joint(track, "HipCenter"), axis=0).max() < 0.1
    hand = joint(track, "HandRight")
    assert np.ptp(hand[:, 0]) > 0.5 > 3 * np.ptp(joint(track, "HandLeft")[:, 0])
    assert hand[hand[:, 1].argmax(), 2] < joint(track, "ShoulderRight")[0, 2] - 0.2


@pytest.mark.parametrize(
    ("movement", "amount", "expected"),
    [
        ("up", 40, lambda z: (0, 40 * z / WEBCAM.focal_length, 0)),
        ("right", 120, lambda z: (-120 * z / WEBCAM.focal_length, 0, 0)),
        ("scale", -0.2, lambda z: (0, 0, z / 4)),
    ],
    ids=["a jump", "a step aside", "a step back"],
)
def test_movement_through_the_room_is_recovered(movement, amount, expected, swiping):
    shares = np.linspace(-0.3, 3, 25).clip(0, 1)
    images = [moved(swiping[0], **{movement: (movement == "scale") + amount * share}) for share in shares]
    first, *_, last = joint(only_track(images), "HipCenter")
    np.testing.assert_allclose((last - first)[:2], expected(first[2])[:2], atol=0.03)
    assert last[2] - first[2] == pytest.approx(expected(first[2])[2], abs=0.15)


def test_a_lean_is_recovered(swiping):
    track = only_track([moved(swiping[0], turn=degrees) for degrees in (0, 0, 0, 5, 10, 15, 20, 20)])
    side, up, _ = (joint(track, "ShoulderCenter") - joint(track, "HipCenter"))[[0, -1]].T
    assert np.diff(np.degrees(np.arctan2(side, up))) == pytest.approx(20, abs=3)


def test_someone_at_a_desk_has_arms_and_no_legs(swiping):
    import cv2

    track = only_track([cv2.resize(image[110:260, 220:420], (640, 480)) for image in swiping])
    trust = dict(zip(KINECT1.joints, track.confidence.T, strict=True))
    assert (trust["KneeLeft"] == LOST).all()
    assert (trust["FootRight"] == LOST).all()
    assert (trust["HipCenter"] > LOST).all()
    assert trust["HandRight"][joint(track, "HandRight")[:, 1].argmax()] == TRACKED
    assert (track.positions[..., 2] > 0).all()


def test_four_people_keep_their_ids_and_a_fifth_waits(swiping):
    tracks = tracked([np.hstack([image[:, 250:390]] * 5) for image in swiping[:6]]).tracks
    assert [track.body for track in tracks] == [1, 2, 3, 4]
    assert all(np.ptp(joint(track, "HipCenter")[:, 0]) < 0.1 for track in tracks)
    assert np.diff(sorted(joint(track, "HipCenter")[0, 0] for track in tracks)).min() > 0.5


@pytest.mark.parametrize("moment", [5, 17, 21])
def test_a_second_person_is_found_whom_the_detector_alone_would_overlook(moment, videos):
    assert len(tracked([two_people(videos)[0][moment]] * 5).tracks) == 2


def test_two_people_who_cross_keep_their_ids(swiping, videos):
    other = images_of(videos / "utd_mhad/a1_s2_t1.mp4")[0]

    def scene(place):
        image = moved(swiping[0], right=place, scale=0.85)
        image[130:470, 270 - place : 365 - place] = other[130:470, 270:365]
        return image

    tracks = tracked([scene(place) for place in [-150] * 3 + list(range(-150, 151, 10)) + [150] * 6]).tracks
    assert len(tracks) == 2
    for track in tracks:
        first, *_, last = joint(track, "HipCenter")[:, 0]
        assert first * last < -0.3


def test_someone_who_is_hidden_for_a_moment_keeps_their_id(swiping):
    track = only_track([*swiping[:4], *[np.zeros_like(swiping[0])] * 8, *swiping[:8]])
    assert not set(track.frames) & set(range(4, 12))
    assert track.frames[-1] == 19


def test_furniture_is_nobody_and_a_still_room_is_hardly_looked_at(videos):
    from gestured_drivers.vision.tracker import PoseTracker

    room = next(video_shots(videos / "people/one-by-one-person-detection.mp4", 65)).image
    tracker, looks = PoseTracker(), []
    detect = tracker.model.detect
    tracker.model.detect = lambda *given: looks.append(given) or detect(*given)
    shots = (Shot(at / 30, WEBCAM, room if tracker.wants(at / 30) else None) for at in range(300))
    assert not any(reading.frame.bodies for reading in tracker(shots))
    assert 1 <= len(looks) <= 6


@pytest.mark.parametrize("size", [(1, 1), (2, 3000), (3000, 2), (479, 641)])
def test_any_image_is_taken_even_in_the_middle_of_a_track(size, swiping):
    rng = np.random.default_rng(0)
    noise, depth = rng.integers(0, 256, (*size, 3), np.uint8), rng.integers(0, 65536, size, np.uint16)
    recording = tracked([*swiping[:3], noise, noise], fps=2, depths=[depth] * 5)
    assert not list(recording)[-1].bodies
    assert np.isfinite(recording.tracks[0].positions).all()


def test_depth_puts_each_joint_where_it_was_measured(videos):
    colour, depth = (each[:8] for each in two_people(videos))
    half_as_far_again = [each * 3 // 2 for each in depth]
    for depths in (depth, half_as_far_again):
        tracks = tracked(colour, 10, REALSENSE, depths).tracks
        assert len(tracks) == 2
        for track in tracks:
            x, y, z = joint(track, "Spine")[-1]
            column, row = (REALSENSE.centre - REALSENSE.focal_length * np.array([x, y]) / z).astype(int)
            surface = depths[-1][row - 5 : row + 5, column - 5 : column + 5]
            assert 0 < z - np.median(surface[surface > 0]) / 1000 < 0.2


def test_without_any_measured_depth_the_image_decides(videos):
    colour, depth = (each[:3] for each in two_people(videos))
    blind, plain = (tracked(colour, 10, REALSENSE, depths) for depths in ([0 * each for each in depth], None))
    np.testing.assert_array_equal(blind.tracks[0].positions, plain.tracks[0].positions)


def depth_of_a_room(up, table):
    """Millimetres to a floor 1.2 m below the sensor and a wall 4.5 m ahead; and to a table that fills half the view."""
    rays = WEBCAM.points(np.indices((640, 480)).T.reshape(-1, 2), np.ones(640 * 480)).reshape(480, 640, 3)
    down = np.maximum(-rays @ up, 1e-6)
    depth = np.minimum(1.2 / down, 4.5 / (rays @ np.cross([1, 0, 0], up)))
    depth[:, : 330 * table] = np.minimum(depth, 0.5 / down)[:, : 330 * table]
    return (1000 * depth * np.random.default_rng(0).normal(1, 0.002, depth.shape)).astype(np.uint16)


@pytest.mark.parametrize("table", [False, True])
@pytest.mark.parametrize(("pitch", "roll"), [(0, 0), (-0.4, 0.05), (-0.15, -0.1)])
def test_the_floor_is_found_in_a_depth_image(pitch, roll, table):
    up = Rotation.from_rotvec([pitch, 0, roll]).apply([0, 1, 0])
    np.testing.assert_allclose(floor_normal(depth_of_a_room(up, table), WEBCAM), up, atol=0.015)


def test_a_wall_a_sofa_or_nothing_is_no_floor(videos):
    for depth in (np.full((480, 640), 2000, np.uint16), two_people(videos)[1][0], np.zeros((480, 640), np.uint16)):
        assert floor_normal(depth, REALSENSE) == NO_FLOOR


def test_a_tilted_camera_is_levelled_by_someone_who_stands(swiping):
    (body,) = list(tracked(swiping[:3]))[-1].bodies
    tilted = replace(body, positions=Rotation.from_rotvec([0.3, 0, 0]).apply(body.positions).astype(np.float32))
    levelled = [
        FloorAlignment()(Reading(Frame(0, KINECT1, (each,)), Uprightness()((each,))))[0].unpacked(1).positions
        for each in (body, tilted)
    ]
    np.testing.assert_allclose(*levelled, atol=0.01)
