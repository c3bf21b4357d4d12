"""Labels follow their recording through convert and record."""

import socket
import subprocess
from dataclasses import replace

import pytest

from gestured import Label, read_recording, write_recording
from gestured_drivers.motion.performer import perform
from tests.support import GESTURED, free_port, gestured, refused, running

TAKE = replace(perform(["wave"]), labels=(Label("wave", 1, 3, 2),))


@pytest.fixture
def folder(tmp_path):
    write_recording(tmp_path / "labelled.skel", TAKE)
    write_recording(tmp_path / "bare.csv", replace(TAKE, labels=None))
    return tmp_path


@pytest.mark.parametrize(
    "command",
    ["convert bare.csv labelled.skel", "record labelled.skel --driver replay --source bare.csv --seconds 0.1"],
)
def test_an_overwritten_recording_leaves_no_labels_behind(command, folder):
    assert gestured(*command.split(), "--force", cwd=folder).returncode == 0
    assert read_recording(folder / "labelled.skel").labels is None


def test_labels_move_with_the_frame_rate(folder):
    write_recording(folder / "table.csv", TAKE)
    assert gestured("convert", folder / "table.csv", folder / "slow.skel", "--fps", 15).returncode == 0
    for slow in (read_recording(folder / "slow.skel"), read_recording(folder / "labelled.skel", fps=15)):
        (label,) = slow.labels
        assert (label.start, label.end, label.point, slow.seconds) == pytest.approx((2, 6, 4, 2 * TAKE.seconds), 1e-4)


def test_a_persons_notes_stay_with_the_labels(folder):
    (labels := folder / "labelled.labels.csv").write_text("# Monday\nlabel;start;end;note\nb;2;3;late\na;0,5;1;good\n")
    assert gestured("convert", *[folder / "labelled.skel"] * 2, "--fps", 15, "--force").returncode == 0
    assert labels.read_text() == "# Monday\nlabel;start;end;note\nb;4.0;6.0;late\na;1.0;2.0;good\n"


def test_a_copy_shares_its_labels_only_while_they_fit_both(folder):
    source, copy = folder / "labelled.skel", folder / "labelled.csv"
    assert "would share labelled.labels.csv" in refused("convert", source, copy, "--fps", 15)
    assert "would share labelled.labels.csv" in refused("convert", folder / "bare.csv", copy, "--force")
    assert gestured("convert", source, copy).returncode == 0
    assert read_recording(source).labels == read_recording(copy).labels == TAKE.labels


def test_record_does_not_overwrite_its_own_input(folder):
    file = folder / "labelled.skel"
    assert "what is being recorded" in refused("record", file, "--force", "--driver", "replay", "--source", file)
    assert len(read_recording(file)) == len(TAKE)


def test_record_gives_a_source_to_the_configured_driver(folder, own_home):
    (own_home / "gestured.toml").write_text("[driver]\nname = 'replay'\nspeed = 100")
    assert gestured("record", folder / "copy.skel", "--source", folder / "bare.csv").returncode == 0
    assert len(read_recording(folder / "copy.skel")) == len(TAKE)


def test_record_says_why_its_sensor_gives_no_frames(tmp_path):
    source = ("--driver", "osceleton", "--source", free_port(socket.SOCK_DGRAM))
    with running(*GESTURED, "record", tmp_path / "take.skel", *source, stderr=subprocess.STDOUT) as recorder:
        assert any("waiting (nothing from OSCeleton" in line for line in recorder.stdout)
