"""JSON, .skel, folders, the published data sets and real people's files."""

import csv
import json
from collections import Counter

import numpy as np
import pytest

from gestured import read_recording
from gestured_drivers.errors import InputError
from gestured_drivers.files import skel, write_recording
from gestured_drivers.files.corpus import find_recordings
from gestured_drivers.files.datasets import MSRC12_GESTURES
from gestured_drivers.motion.performer import MOVES, perform
from gestured_drivers.sensors.numbering import MAX_BODY_ID, BodyNumbers
from gestured_drivers.skeleton import KINECT2, HandState

CLEAN = perform(["wave"], pause=0).cut(0, 20)


def node_kinect2_frame(frame):
    joints = [
        {"cameraX": x, "cameraY": y, "cameraZ": z, "jointType": at, "trackingState": 1 + bool(at)}
        for at, (x, y, z) in enumerate(frame.bodies[0].positions.tolist())
    ]
    body = {
        "bodyIndex": 3,
        "tracked": True,
        "trackingId": "72057594037928243",
        "leftHandState": 2,
        "rightHandState": 3,
        "joints": joints,
    }
    return {"bodies": [{"bodyIndex": 0, "tracked": False}, body], "timestamp": 1.7e12 + 1000 * frame.time}


@pytest.mark.parametrize(
    "dump", [json.dumps, lambda frames: json.dumps(frames, indent=1), lambda frames: "\n".join(map(json.dumps, frames))]
)
def test_node_kinect2s_json(dump, tmp_path):
    (tmp_path / "take.json").write_text(
        dump([*map(node_kinect2_frame, CLEAN), {"bodies": [], "timestamp": 1.7e12 + 700}])
    )
    recording = read_recording(tmp_path / "take.json")
    np.testing.assert_allclose(recording.times, [*CLEAN.times, 0.7], atol=1e-5)
    np.testing.assert_array_equal(recording.tracks[0].positions, CLEAN.tracks[0].positions)
    body = next(iter(recording)).bodies[0]
    assert (body.id, body.hands, body.confidence[:2].tolist()) == (1, (HandState.OPEN, HandState.CLOSED), [0.5, 1])


@pytest.mark.parametrize(
    "text",
    ["[" * 100_000, '{"a": 1}', "[1, 2]", '[{"joints": [{"cameraX": 1, "cameraY": 1, "cameraZ": 1}]}]', '[{"joints": '],
    ids=len,
)
def test_other_json_is_refused(text, tmp_path):
    (tmp_path / "take.json").write_text(text)
    with pytest.raises(InputError, match=r"Kinectron|1 joints"):
        read_recording(tmp_path / "take.json")


def test_a_skel_cut_off_anywhere_keeps_its_whole_chunks(tmp_path):
    first, second = skel.OPENING + skel.chunk_of(CLEAN.cut(0, 2)), skel.chunk_of(CLEAN.cut(2, 3))
    for length in range(0, len(first + second) + 1, 7):
        for padding in (b"", bytes(4096)) if length > len(skel.OPENING) else (b"",):
            (tmp_path / "cut.skel").write_bytes((first + second)[:length] + padding)
            assert len(read_recording(tmp_path / "cut.skel")) in ((0, 2) if length < len(first) else (2, 3))


@pytest.mark.parametrize(
    ("at", "words"),
    [(len(skel.MAGIC), "newer"), (len(skel.OPENING), "damaged at byte 16"), (200, "damaged at byte 16")],
)
def test_a_damaged_or_newer_skel_is_refused(at, words, tmp_path):
    data = bytearray(skel.OPENING + 2 * skel.chunk_of(CLEAN))
    data[at] ^= 0x40
    (tmp_path / "bad.skel").write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_recording(tmp_path / "bad.skel")


def test_folders_give_labelled_recordings_clips_and_background(tmp_path):
    for name in ("mixed_p1.csv", "bare_p1.csv", "wave/one_p2.csv", "wave/two_p3.skel", "Background/idle_p1.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_recording(tmp_path / name, CLEAN)
    (tmp_path / "mixed_p1.labels.csv").write_text("gesture,start,end\nkick,0,0.5")
    for litter in ("wave/README.txt", "wave/._one_p2.csv", "wave/photo.png"):
        (tmp_path / litter).write_text("not a recording")
    found = [entry.read() for entry in find_recordings([tmp_path], "odd", labelled=True)]
    assert [(each.person, each.clip, [label.gesture for label in each.labels]) for each in found] == [
        (1, False, ["kick"]),
        (1, False, []),
        (3, True, ["wave"]),
    ]
    assert len(find_recordings([tmp_path], "2-3")) == 2


def test_the_performers_bones_keep_their_length():
    positions = perform(list(MOVES)).tracks[0].positions
    assert (
        max(np.linalg.norm(positions[:, joint] - positions[:, parent], axis=1).std() for joint, parent in KINECT2.bones)
        < 0.004
    )


def test_body_numbers_stay_small_and_are_never_taken_from_someone_in_view():
    numbers = BodyNumbers()
    seen = [(numbers["resident"], numbers[visitor]) for visitor in range(1000)]
    assert {resident for resident, _ in seen} == {1}
    assert {visitor for _, visitor in seen} == set(range(2, MAX_BODY_ID + 1))


@pytest.mark.parametrize(
    ("name", "files", "labels", "gestures"),
    [
        ("precog", 72, 363, 8),
        ("kard", 540, 540, 18),
        ("msr_action3d", 557, 557, 20),
        ("utkinect", 20, 199, 10),
        ("msr_daily_activity3d", 280, 0, 0),
    ],
)
def test_a_published_set_opens_as_it_is_in_the_sdks_axes(name, files, labels, gestures, datasets):
    recordings = [entry.read() for entry in find_recordings([datasets / name], labelled=True)]
    counts = Counter(label.gesture for each in recordings for label in each.labels)
    assert (len(recordings), counts.total(), len(counts)) == (files, labels, gestures)
    assert all(0 <= label.start <= label.end < label.start + 70 for each in recordings for label in each.labels)
    layout, positions = (
        recordings[0].layout,
        np.concatenate([track.positions for each in recordings for track in each.tracks]),
    )
    usual = {
        (part, side): np.median(positions[:, layout.side(part, side)], axis=0)
        for part in ("Shoulder", "Knee")
        for side in ("Left", "Right")
    }
    assert 0.1 < usual["Shoulder", "Right"][0] - usual["Shoulder", "Left"][0] < 0.5
    assert 0.5 < usual["Shoulder", "Left"][1] - usual["Knee", "Left"][1] < 1.2
    assert 2 < usual["Knee", "Left"][2] < 3.6


def test_msrc12s_points_are_on_the_rows_of_its_index(datasets):
    rows = [
        row for row in csv.DictReader((datasets / "msrc12/index.csv").read_text().splitlines()) if row["has_csv"] == "1"
    ]
    assert len(find_recordings([datasets / "msrc12"], labelled=True)) == len(rows)
    for row in rows[::12]:
        recording = read_recording(datasets / "msrc12/data" / f"{row['sequence']}.csv")
        tagged = [tag for tag in map(int, row["tag_rows_0based"].split()) if tag >= int(row["leading_zero_rows"])]
        assert [label.point for label in recording.labels] == recording.times[tagged].tolist()
        assert all(
            label.gesture == MSRC12_GESTURES[int(row["gesture"]) - 1] and label.start < label.point
            for label in recording.labels
        )


@pytest.mark.parametrize(
    ("name", "layout", "frames", "seconds"),
    [
        ("P1_1_10_p19.csv", "kinect1", 1096, 38.3),
        ("kinectron.json", "kinect2", 286, 9.6),
        ("v1_state_first.csv", "kinect1", 462, 15.4),
        ("v2_joint_per_line.txt", "kinect2", 63, 2.1),
        ("v2_semicolon_no_header.csv", "kinect2", 294, 9.8),
        ("v2_time_first_no_header.csv", "kinect2", 154, 5.2),
    ],
)
def test_real_peoples_files_open_with_no_option(name, layout, frames, seconds, datasets):
    recording = read_recording(datasets / "samples" / name)
    assert (recording.layout.name, len(recording), round(recording.seconds, 1)) == (layout, frames, seconds)
    first = recording.tracks[0].positions[0]
    assert 0.1 < first[3, 1] - first[4, 1] < 0.4  # the head is above the shoulder


def test_real_pixels_are_refused(datasets):
    with pytest.raises(InputError, match="pixels"):
        read_recording(datasets / "samples/pixels_not_metres.json")
