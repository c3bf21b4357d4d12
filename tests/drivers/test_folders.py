"""Which gesture and which person a folder's recordings are taken to be."""

import pytest

from gestured import InputError, read_recordings, write_recording
from gestured_drivers.motion.performer import perform

CLEAN = perform(["wave"], pause=0).cut(0, 20)


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_recording(folder / name, CLEAN)
    return folder


def summary(recordings):
    return [(each.person, [label.gesture for label in each.labels]) for each in recordings]


def test_folders_give_labelled_recordings_clips_and_background(tmp_path):
    fill(tmp_path, "mixed_p1.csv", "bare_p1.csv", "wave/one_p2.csv", "wave/two_p3.skel", "Background/idle_p1.csv")
    (tmp_path / "mixed_p1.labels.csv").write_text("gesture,start,end\nkick,0,0.5")
    for litter in ("wave/README.txt", "wave/._one_p2.csv", "wave/photo.png"):
        (tmp_path / litter).write_text("not a recording")
    found = read_recordings(tmp_path, "odd", labelled=True)
    assert summary(found) == [(1, ["kick"]), (1, []), (3, ["wave"])]
    assert [each.clip for each in found] == [False, False, True]
    assert len(read_recordings(tmp_path, "2-3")) == len(read_recordings([str(tmp_path)], [2, 3])) == 2


@pytest.mark.parametrize(
    "name",
    [
        "wave/p03/take1.csv",
        "p03/wave/take1.csv",
        "wave/wave_s2_p03.csv",
        "wave/a1_s3_t1.csv",
        "Subject 3/session2/wave/wave_s2.csv",
        "train/wave/person_3/take1.csv",
    ],
)
def test_the_gesture_and_the_person_are_told_apart(name, tmp_path):
    assert summary(read_recordings(fill(tmp_path, name))) == [(3, ["wave"])]


def test_a_files_own_person_counts_before_a_home_folders_name(tmp_path):
    takes = fill(tmp_path / "user1/takes", "wave_p03.csv", "wave_p04.csv")
    assert [each.person for each in read_recordings(takes)] == [3, 4]


def test_a_session_that_is_not_labelled_yet_is_no_gesture(tmp_path):
    fill(tmp_path, "session1/a.csv", "session2/a.csv", "test/a.csv")
    (tmp_path / "session1/a.labels.csv").write_text("gesture,start,end\nkick,0,0.5")
    assert summary(read_recordings(tmp_path, labelled=True)) == [(None, ["kick"]), (None, ["test"])]


def test_background_may_be_sorted_into_folders_of_any_name(tmp_path):
    assert summary(read_recordings(fill(tmp_path, "background/phoning/a.csv"))) == [(None, [])]


def test_two_folders_that_could_both_be_the_gesture_are_refused(tmp_path):
    with pytest.raises(InputError, match="could be alice or wave"):
        read_recordings(fill(tmp_path, "alice/wave/a.csv"))
    assert summary(read_recordings(tmp_path / "alice")) == [(None, ["wave"])]


def test_a_take_that_is_not_labelled_yet_is_no_clip_of_its_folders_name(tmp_path):
    fill(tmp_path, "monday/a.csv", "monday/b.csv", "wave/a.csv", "wave/b.csv")
    (tmp_path / "monday/a.labels.csv").write_text("gesture,start,end\nkick,0,0.2\nkick,0.3,0.5")
    (tmp_path / "wave/a.labels.csv").write_text("gesture,start,end\nclap,0,0.5")
    found = summary(read_recordings(tmp_path, labelled=True))
    assert [gestures for _, gestures in found] == [["kick", "kick"], ["clap"], ["wave"]]


def test_a_recording_counts_once_however_many_copies_and_mentions_it_has(tmp_path):
    fill(tmp_path, "take.csv", "take.skel")
    (tmp_path / "take.labels.csv").write_text("gesture,start,end\nkick,0,0.5")
    for paths in (tmp_path, [tmp_path, *tmp_path.iterdir()]):
        assert [each.name for each in read_recordings(paths, labelled=True)] == [str(tmp_path / "take.skel")]
