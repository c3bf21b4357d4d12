"""JSON, .skel, the published data sets and real people's files."""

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
from gestured_drivers.skeleton import AZURE, KINECT2, Frame, HandState
from gestured_drivers.sources.pacing import Paced
from tests.support import in_layout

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
    [
        "[" * 100_000,
        '{"a": 1}',
        "[1, 2]",
        "[]",
        '[[{"x": "1"}]]',
        '[{"bodies": [{"bones": []}]}]',
        '[{"joints": [{"cameraX": 1, "cameraY": 1, "cameraZ": 1}]}]',
        '[{"joints": ',
        "// Monday\n[]",
    ],
    ids=len,
)
def test_other_json_is_refused(text, tmp_path):
    (tmp_path / "take.json").write_text(text)
    with pytest.raises(InputError, match=r"Kinectron|1 joints"):
        read_recording(tmp_path / "take.json")


AZURE_CLEAN = in_layout(CLEAN, AZURE)
AZURE_FRAMES = list(
    zip(CLEAN.times.tolist(), (AZURE_CLEAN.tracks[0].positions * (-1000, -1000, 1000)).tolist(), strict=True)
)
AZURE_JSON = {
    "offline_processor": {
        "frames": [
            {"bodies": [{"body_id": 2, "joint_positions": joints}], "timestamp_usec": 5e5 + 1e6 * time}
            for time, joints in AZURE_FRAMES
        ]
    },
    "kinectron": [
        {
            "id": 2,
            "skeleton": {"joints": [{"cameraX": x, "cameraY": y, "cameraZ": z, "confidence": 2} for x, y, z in joints]},
            "record_timestamp": 1000 * time,
        }
        for time, joints in AZURE_FRAMES
    ],
}


@pytest.mark.parametrize("tool", AZURE_JSON)
def test_the_azure_kinects_json(tool, tmp_path):
    (tmp_path / "take.json").write_text(json.dumps(AZURE_JSON[tool]))
    recording = read_recording(tmp_path / "take.json")
    assert (recording.layout, [track.body for track in recording.tracks]) == (AZURE, [2])
    np.testing.assert_allclose(recording.times, CLEAN.times, atol=1e-5)
    np.testing.assert_allclose(recording.tracks[0].positions, AZURE_CLEAN.tracks[0].positions, atol=1e-5)


def test_json_may_quote_its_numbers_and_write_nan_for_a_lost_joint(tmp_path):
    frames = list(map(node_kinect2_frame, CLEAN))
    frames[0]["bodies"][1]["joints"][3] |= {"cameraX": "0.25", "jointType": 3.0}
    frames[0]["bodies"][1]["joints"][7]["cameraY"] = float("nan")
    (tmp_path / "take.json").write_text(json.dumps(frames))
    (track,) = read_recording(tmp_path / "take.json").tracks
    assert (track.positions[0, 3, 0], track.confidence[0, 7]) == (0.25, 0)


def test_json_keeps_its_times_across_a_frame_without_one(tmp_path):
    frames = [[{**node_kinect2_frame(frame)["bodies"][1], "time": 100 * at}] for at, frame in enumerate(CLEAN)]
    frames[5] = []
    (tmp_path / "take.json").write_text(json.dumps(frames))
    np.testing.assert_allclose(read_recording(tmp_path / "take.json").times, np.arange(20) / 10)


def test_json_with_times_under_an_unknown_key_is_not_given_other_times(tmp_path):
    (tmp_path / "take.json").write_text(json.dumps([*map(node_kinect2_frame, CLEAN)]).replace("timestamp", "shotTime"))
    with pytest.raises(InputError, match="shotTime may be its times"):
        read_recording(tmp_path / "take.json")
    assert read_recording(tmp_path / "take.json", fps=10).seconds == pytest.approx(1.9)


def test_json_without_times_is_read_at_the_rate_that_it_states(tmp_path):
    frames = [{"bodies": node_kinect2_frame(frame)["bodies"]} for frame in CLEAN]
    (tmp_path / "take.json").write_text(json.dumps({"frames": frames, "frameRate": 15}))
    np.testing.assert_allclose(read_recording(tmp_path / "take.json").times, np.arange(20) / 15)


def plain_body(positions):
    return {"joints": [dict(zip("xyz", joint, strict=True)) for joint in positions.tolist()]}


@pytest.mark.parametrize("nothing", [0, None])
def test_json_may_begin_before_anyone_is_found(nothing, tmp_path):
    positions = CLEAN.tracks[0].positions
    (tmp_path / "take.json").write_text(json.dumps([*map(plain_body, [np.full((25, 3), nothing), *positions])]))
    np.testing.assert_array_equal(read_recording(tmp_path / "take.json").tracks[0].positions, positions)


def test_json_with_two_people_and_no_known_ids_is_not_read_as_one_person(tmp_path):
    frames = [
        {"bodies": [{"who": who, **plain_body(positions + who)} for who in (1, 2)]}
        for positions in CLEAN.tracks[0].positions
    ]
    (tmp_path / "take.json").write_text(json.dumps(frames))
    with pytest.raises(InputError, match=r"several people.*trackingId"):
        read_recording(tmp_path / "take.json")
    (tmp_path / "take.json").write_text(json.dumps(frames).replace("who", "trackingId"))
    assert [len(frame.bodies) for frame in read_recording(tmp_path / "take.json")] == [2] * 20


def test_json_with_its_joints_in_an_order_of_its_own_is_refused(tmp_path):
    alphabetical = CLEAN.tracks[0].positions[:, np.argsort(KINECT2.joints)]
    (tmp_path / "take.json").write_text(json.dumps([*map(plain_body, alphabetical)]))
    with pytest.raises(InputError, match="proportions"):
        read_recording(tmp_path / "take.json")


def test_damage_in_the_last_chunk_is_not_taken_for_a_crash(tmp_path):
    first = skel.OPENING + skel.chunk_of(CLEAN)
    data = bytearray(first + skel.chunk_of(CLEAN))
    data[-4000] ^= 0x40
    (tmp_path / "bad.skel").write_bytes(data)
    with pytest.raises(InputError, match=f"damaged.*first 0.6 s by cutting it to {len(first)} bytes"):
        read_recording(tmp_path / "bad.skel")


@pytest.mark.parametrize("name", ["P1_1_10_p19.csv", "Seq1_1.csv"])
def test_a_table_under_a_data_sets_name_is_read_as_a_table(name, tmp_path):
    write_recording(tmp_path / name, CLEAN)
    assert (read_recording(tmp_path / name).layout, len(read_recording(tmp_path / name))) == (KINECT2, 20)


def test_a_replay_does_not_wait_out_a_days_pause():
    frames = (Frame(time, KINECT2, ()) for time in (0.0, 86400.0))
    driver = Paced("replay", frames, speed=100)
    assert [driver.read(5).time, driver.read(5).time] == [0, 86400]


def test_a_skel_cut_off_anywhere_keeps_its_whole_chunks(tmp_path):
    first, second = skel.OPENING + skel.chunk_of(CLEAN.cut(0, 2)), skel.chunk_of(CLEAN.cut(2, 3))
    for length in range(0, len(first + second) + 1, 7):
        for padding in (b"", bytes(4096)) if length > len(skel.OPENING) else (b"",):
            (tmp_path / "cut.skel").write_bytes((first + second)[:length] + padding)
            assert len(read_recording(tmp_path / "cut.skel")) in ((0, 2) if length < len(first) else (2, 3))


@pytest.mark.parametrize(
    ("at", "words"),
    [(len(skel.MAGIC), "newer"), (len(skel.OPENING), "chunk at byte 16"), (200, "chunk at byte 16")],
)
def test_a_damaged_or_newer_skel_is_refused(at, words, tmp_path):
    data = bytearray(skel.OPENING + 2 * skel.chunk_of(CLEAN))
    data[at] ^= 0x40
    (tmp_path / "bad.skel").write_bytes(data)
    with pytest.raises(InputError, match=words):
        read_recording(tmp_path / "bad.skel")


def test_the_performers_limbs_keep_their_length():
    positions = perform(list(MOVES)).tracks[0].positions
    limbs = [bone for bone in KINECT2.bones if KINECT2.joints[bone[0]].startswith(("Elbow", "Wrist", "Knee", "Ankle"))]
    assert max(np.linalg.norm(np.diff(positions[:, bone], axis=1), axis=2).std() for bone in limbs) < 0.004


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
