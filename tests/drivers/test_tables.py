"""Tables as people save them: each gives what the clean file gives, or a message with the cause."""

import re
from datetime import datetime, timedelta

import numpy as np
import pytest

from gestured import read_recording
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_parts
from gestured_drivers.files.table import reading
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import AZURE, KINECT2
from tests.support import in_layout

CLEAN = perform(["wave"], pause=0).cut(0, 40)
POSITIONS = CLEAN.tracks[0].positions
USUAL = "{joint}_{axis}".format


def text_of(name=USUAL, time=("time", "{:.6f}".format), separator=",", positions=POSITIONS, number="{:.6f}".format):
    header = [name(joint=joint, axis=axis) for joint in KINECT2.joints for axis in "xyz"] if name else []
    rows = [[*map(number, frame.ravel())] for frame in positions]
    if time:
        header, rows = [time[0], *header], [[time[1](at), *row] for at, row in zip(CLEAN.times, rows, strict=True)]
    return "".join(separator.join(row) + "\n" for row in [header] * bool(name) + rows)


@pytest.fixture
def opened(tmp_path):
    def read(text, **hints):
        (tmp_path / "take.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_recording(tmp_path / "take.csv", **hints)

    return read


def side_first(joint):
    return re.sub("(.*)(Left|Right)", r"\2\1", joint)


def shuffled_among_others(text):
    order = np.random.default_rng(0).permutation(78)
    rows = [
        [*row.split(","), *(("note", "HandRight_orientation_x") if not index else ("fine thanks", "9"))]
        for index, row in enumerate(text.splitlines())
    ]
    return "\n".join(",".join(row[at] for at in order) for row in rows)


def clock(seconds, start=datetime(2026, 3, 1, 23, 59, 59, 500_000)):
    return start + timedelta(seconds=seconds)


SAME = {
    "dots": text_of(lambda joint, axis: f"{joint}.{axis.upper()}"),
    "joined": text_of(lambda joint, axis: f"{joint}{axis}".upper()),
    "prefixed": text_of(lambda joint, axis: f"joint{side_first(joint)}{axis.upper()}"),
    "snake": text_of(lambda joint, axis: re.sub("(?<=.)(?=[A-Z])", "_", joint).lower() + f" ({axis})"),
    "axis first": text_of("{axis}_{joint}".format),
    "any order": shuffled_among_others(text_of()),
    "semicolons and decimal commas": text_of(separator=";").replace(".", ","),
    "quoted decimal commas": text_of(number=lambda value: f'"{value:.6f}"'.replace(".", ",")),
    "tabs": text_of(separator="\t"),
    "spaces": text_of(lambda joint, axis: f"{joint} ({axis})", separator="  "),
    "windows": "\ufeff" + text_of().replace("\n", ",\r\n"),
    "title and empty rows": "Left hand, take 2\n\n" + text_of().replace("\n", "\n,,,\n\n"),
    "a title in another encoding": b"Gr\xfc\xdfe\n" + text_of().encode(),
    "a footer": text_of() + "Total,40 frames\n",
    "millimetres": text_of(positions=POSITIONS * 1000),
    "centimetres by name": text_of("{joint}_{axis} [cm]".format, positions=POSITIONS * 100),
    "x turned round": text_of(positions=POSITIONS * (-1, 1, 1)),
    "no time": text_of(time=None),
    "frame numbers": text_of(time=("Frame", lambda at: f"{70 + 30 * at:.0f}")),
    "unix ms": text_of(time=("Timestamp", lambda at: f"{1.7e12 + 1e3 * at:.0f}")),
    "ms in thousands": text_of(time=("t", lambda at: f'"{1e3 * at:,.0f}"')),
    "µs in thousands": text_of(time=("t", lambda at: f"{1e6 * at:,.0f}".replace(",", "."))),
    "microseconds": text_of(time=("t", lambda at: f"{1e6 * at:.0f}")),
    "ticks": text_of(time=("RelativeTime", lambda at: f"{638e15 + 1e7 * at:.0f}")),
    "clock past midnight": text_of(time=("time", lambda at: clock(at).strftime("%H:%M:%S.%f"))),
    "twelve hours": text_of(time=("time", lambda at: clock(at).strftime("%m/%d/%Y %I:%M:%S.%f %p"))),
    "iso": text_of(time=("datetime", lambda at: clock(at).isoformat() + "+01:00")),
    "pandas": text_of(time=("time", lambda at: f"0 days 0{timedelta(seconds=at)}")),
    "a long name for time": text_of(time=("utcMicrosecondsSinceEpoch", lambda at: f"{1.6e15 + 1e6 * at:.0f}")),
    "one wild time": text_of().replace("\n0.500000,", "\n86400,"),
    "two wild times": text_of().replace("\n0.500000,", "\n86400,").replace("\n0.533333,", "\n-7000,"),
    "a clock that is set back": text_of(time=("time", lambda at: f"{1.7e9 + at - 3600 * (at > 0.5):.6f}")),
    "a counter that overflows": text_of(time=("time_us", lambda at: f"{(1e6 * at - 5e5) % 2**32:.0f}")),
    "milliseconds without zeros": text_of(time=("time", lambda at: f"9:5:{int(at)}:{1000 * (at % 1):.0f}")),
    "a wild first time": text_of(time=("t", lambda at: f"{1.7e12 + 1e3 * at if at else 0:.0f}")),
    "a wild last time": text_of().replace("\n1.300000,", "\n-99999,"),
    "no header": text_of(None),
    "no header or time": text_of(None, None, " ", POSITIONS * 1000),
    "a joint a line": "".join(f"{x},{y},{z},2\n" for x, y, z in POSITIONS.reshape(-1, 3)),
    "numbered joints": ",".join(f"j{index}" for index in range(75)) + "\n" + text_of(None, None),
    "cut off": text_of() + "1.34,0.1,0.2",
}


@pytest.mark.parametrize("variant", SAME)
def test_a_table_as_people_save_it_gives_the_same_frames(variant, opened):
    recording = opened(SAME[variant])
    assert recording.layout is KINECT2
    np.testing.assert_allclose(recording.times, CLEAN.times, atol=1e-3)
    np.testing.assert_allclose(recording.tracks[0].positions, POSITIONS, atol=1e-5)


REFUSED = {
    "pixels": (text_of(positions=POSITIONS * (200, -200, 1) + (256, 212, 0)), "pixels"),
    "centimetres": (text_of(positions=POSITIONS * 100), "`unit='cm'`"),
    "z up": (text_of(positions=POSITIONS[..., [0, 2, 1]] + (0, 0, 1)), "z axis points up"),
    "unquoted decimal commas": (text_of().replace(".", ","), "line 2 has 152 cells"),
    "a word": (text_of().replace(f"{POSITIONS[5, 3, 1]:.6f}", "oops"), "line 7 has 'oops'"),
    "a missing axis": (text_of().replace("Head_z", "other"), "no column Head_z"),
    "a column twice": (text_of().replace("Neck_x", "head.X"), "mean the same"),
    "whole seconds": (text_of(time=("time", "{:.0f}".format)), "`fps=30`"),
    "times that a spreadsheet has rounded": (text_of(time=("time", lambda at: "1.70E+12")), "only 1 of 40.*fps"),
    "half seconds": (text_of(time=("time", lambda at: f"{at // 0.5 / 2}")), "`fps=30`"),
    "a body in decimetres": (text_of(positions=POSITIONS * 10), "upper arms measure 2.. cm"),
    "numbers in brackets": (text_of(time=None, number="[{:.3f}]".format), "do not read as numbers"),
    "counted time": (text_of(time=("time", lambda at: f"{30 * at:.0f}")), "`fps=30`"),
    "two people in turn": (text_of(positions=POSITIONS + np.arange(40)[:, None, None] % 2), "several people"),
    "two people with one id": (
        text_of(time=("TrackingId", lambda at: "7.21E+16"), positions=POSITIONS + np.arange(40)[:, None, None] % 2),
        "several people.*named body",
    ),
    "three people in turn": (text_of(positions=POSITIONS + np.arange(40)[:, None, None] % 3 / 4), "several people"),
    "times that run backwards": (text_of(time=("time_s", lambda at: f"{9 - at:.6f}")), "go back.*`fps=30`"),
    "seconds called milliseconds": (text_of(time=("time_ms", "{:.6f}".format)), "no sensor's rate.*`fps=30`"),
    "milliseconds called seconds": (text_of(time=("time_sec", lambda at: f"{1e3 * at:.0f}")), "rate.*`fps=30`"),
    "another order of joints": (text_of(None, positions=POSITIONS[:, ::-1]), "header time,Head_x"),
    "utf-16": (text_of().encode("utf-16"), "UTF-8"),
    "empty": ("", "empty"),
    "prose": ("Dear all,\nno skeletons here.\n", "header time,Head_x"),
    "one endless line": ("1," * 60_000, "over 100,000 characters"),
}


@pytest.mark.parametrize("variant", REFUSED)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(variant, opened):
    with pytest.raises(InputError, match=REFUSED[variant][1]):
        opened(REFUSED[variant][0])


@pytest.mark.parametrize(
    ("variant", "hints"),
    [("centimetres", {"unit": "cm"}), ("seconds called milliseconds", {"time_unit": "s"})]
    + [(name, {"fps": 30}) for name in REFUSED if "fps" in REFUSED[name][1]],
)
def test_the_option_that_a_message_names_settles_it(variant, hints, opened):
    recording = opened(REFUSED[variant][0], **hints)
    np.testing.assert_allclose(recording.times, CLEAN.times, atol=1e-6)
    np.testing.assert_allclose(recording.tracks[0].positions, POSITIONS, atol=1e-5)


def test_a_time_column_of_any_name_is_used_but_a_rising_coordinate_is_not(opened):
    assert opened(text_of(time=("Zeit", lambda at: f"{3000 * at:.0f}"))).seconds == pytest.approx(3.9)
    assert opened(text_of(time=("Waist_z", lambda at: f"{2 + at / 2:.3f}"))).seconds == pytest.approx(1.3)


def test_one_hands_state_is_read_however_it_is_spelt(opened, caplog):
    header, *rows = text_of().splitlines()
    cells = ["Open", "3.0", "not tracked", "", "fist"]
    lines = [f"{header},RightHandState", *map(",".join, zip(rows, cells, strict=False))]
    assert opened("\n".join(lines)).tracks[0].hands.tolist() == [[0, 2], [0, 3], [0, 1], [0, 0], [0, 0]]
    assert [message.split()[0] for message in caplog.messages] == ["'fist'"]


@pytest.mark.parametrize("start", ["14:01:59", "14:59:59", "23:59:59"])
@pytest.mark.parametrize(
    "spelt",
    [
        lambda at: f"{at:%H%M%S.%f}",
        lambda at: f"{at:%H%M%S%f}"[:-3],
        lambda at: f"{at:%H:%M:%S}:{round(at.microsecond * 30e-6):02}",
        lambda at: f"{at:%H:%M:%S}:{at.microsecond // 10_000:02}",
    ],
    ids=["no colons", "no colons or point", "timecode", "hundredths"],
)
def test_a_clock_is_read_across_a_full_minute(opened, start, spelt):
    first = datetime.fromisoformat(f"2026-03-01T{start}.500100")
    recording = opened(text_of(time=("time", lambda at: spelt(clock(at, first)))))
    np.testing.assert_allclose(recording.times, CLEAN.times, atol=0.01)


def test_a_true_pause_is_kept(opened):
    assert opened(text_of(time=("time", lambda at: f"{at + 600 * (at > 0.5):.6f}"))).seconds == pytest.approx(601.3)


@pytest.mark.parametrize(
    ("text", "hints", "words"),
    [
        (text_of(None, None, positions=POSITIONS[:, ::-1]), {"layout": "kinect2", "first_column": 1}, "proportions"),
        (text_of(), {"layout": "nite"}, "layout kinect2"),
        (text_of(), {"unit": "mm"}, "no body's"),
        (text_of(), {"first_column": 3}, "its header says"),
        (text_of(), {"unit": "inch"}, "`unit` is 'inch'"),
    ],
    ids=["order", "layout", "unit", "column", "unknown unit"],
)
def test_an_option_that_does_not_fit_the_file_is_refused(text, hints, words, opened):
    with pytest.raises(InputError, match=words):
        opened(text, **hints)


def test_options_open_a_table_that_is_too_odd_to_guess(opened):
    text = "".join("7," * 20 + line + "\n" for line in text_of(None, None).splitlines())
    recording = opened(text, layout="kinect2", first_column=21, joint_columns=3)
    np.testing.assert_allclose(recording.tracks[0].positions, POSITIONS, atol=1e-5)


def test_an_azure_table_is_turned_into_the_sdks_axes(opened):
    positions = in_layout(CLEAN, AZURE).tracks[0].positions
    names = [re.sub("(?<=.)(?=[A-Z])", "_", joint).upper() for joint in AZURE.joints]
    lines = [["timestamp", "body_idx", *(f"{name} ({field})" for name in names for field in "cxyz")]]
    for time, frame in zip(CLEAN.times, positions * (-1000, -1000, 1000), strict=True):
        levels = [1, 3] + [2] * 30
        lines.append([round(1e7 * time), 4, *np.column_stack([levels, frame]).ravel()])
    recording = opened("\n".join(";".join(map(str, line)) for line in lines))
    assert (recording.layout, recording.tracks[0].body) == (AZURE, 4)
    np.testing.assert_allclose(recording.tracks[0].positions, positions, atol=1e-5)
    assert recording.tracks[0].confidence[0, :3].tolist() == [0.5, 1, 1]


def test_rows_sorted_by_body_with_long_ids(opened):
    header, *rows = text_of().splitlines()
    recording = opened(
        "\n".join(
            [
                "TrackingId," + header,
                *(f"{body},{row}" for body in (72057594037928243, 72057594037928244) for row in rows),
            ]
        )
    )
    assert [[body.id for body in frame.bodies] for frame in recording] == [[1, 2]] * 40


def test_the_trackers_ids_count_before_the_person_whose_session_it_is(opened):
    header, *rows = text_of().splitlines()
    lines = [f"person,TrackingId,{header}", *(f"7,{body},{row}" for row in rows for body in (1, 2))]
    assert [[body.id for body in frame.bodies] for frame in opened("\n".join(lines))] == [[1, 2]] * 40


def test_two_people_stay_together_when_the_clock_is_set_back(opened):
    header, *rows = text_of(time=("time", lambda at: f"{at % 0.69:.6f}")).splitlines()
    recording = opened("\n".join([f"body,{header}", *(f"{body},{row}" for row in rows for body in (1, 2))]))
    np.testing.assert_allclose(recording.times, CLEAN.times, atol=1e-5)
    np.testing.assert_allclose([track.positions for track in recording.tracks], [POSITIONS] * 2, atol=1e-5)


def test_someone_who_runs_past_is_one_person(opened):
    positions = POSITIONS + np.arange(40)[:, None, None] * (0.3, 0, 0)
    np.testing.assert_allclose(opened(text_of(positions=positions)).tracks[0].positions, positions, atol=1e-5)


@pytest.mark.parametrize("variant", ["clock past midnight", "a clock that is set back"])
def test_a_long_table_comes_in_parts_that_join_up(variant, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_PART", 15)
    (tmp_path / "take.csv").write_text(SAME[variant])
    parts = list(read_parts(tmp_path / "take.csv"))
    assert list(map(len, parts)) == [15, 15, 10]
    np.testing.assert_allclose(np.concatenate([part.times for part in parts]), CLEAN.times, atol=1e-5)
