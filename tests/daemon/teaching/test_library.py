"""The library with real training."""

import shutil
import stat
import threading
import unicodedata
from pathlib import Path

import pytest

from gestured import Recognizer, load_model, paths, read_recording
from gestured.teaching.library import Library, is_outdated
from gestured_drivers.errors import InputError
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from tests.daemon.teaching.scenes import takes_of
from tests.support import json_lines, mirrored, names, on_linux

RELEASED = Path(__file__).parents[2] / "released/library"


def events_in(recording):
    return Recognizer(Library().model()).run(recording)


def test_a_starter_gesture_with_more_examples_still_says_its_side():
    Library().change("", lambda draft: draft.add_examples("punch", takes_of("punch")))
    punch = perform(["punch"], seed=9)
    assert [(each.gesture, each.side) for each in events_in(punch)] == [("punch", "right")]
    assert [(each.gesture, each.side) for each in events_in(mirrored(punch))] == [("punch", "left")]


def test_a_name_means_the_same_however_its_accent_was_typed():
    composed, decomposed = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))
    Library().change("", lambda draft: draft.add_examples(decomposed, takes_of("salute", decomposed), either_side=True))
    assert names(events_in(mirrored(perform(["salute"], seed=9)))) == [composed]
    Library().change("", lambda draft: draft.remove(decomposed))
    assert composed not in Library().model().gestures


def test_detect_uses_what_the_library_says_after_an_upgrade(tmp_path):
    shutil.copytree(RELEASED, paths.library_folder())
    write_recording(tmp_path / "take.skel", perform(["swipe_left", "kick"]))
    assert [event["gesture"] for event in json_lines("detect", tmp_path / "take.skel")] == ["swipe_left"]


def test_a_library_of_the_first_release_is_rebuilt_whole_and_keeps_its_model_until_then():
    shutil.copytree(RELEASED, paths.library_folder())

    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Library(interrupt).rebuild()
    assert paths.library_model().read_bytes() == (RELEASED / "library.model").read_bytes()
    assert is_outdated()
    Library().rebuild()
    assert not is_outdated()
    gestures = {each.name: each for each in Library().model().description.gestures}
    assert ("kick" in gestures, gestures["salute"].either_side) == (False, True)
    for take in sorted(RELEASED.glob("recordings/salute/*-[12].skel")):
        assert names(events_in(read_recording(take))) == ["salute"]


def test_a_removal_during_retraining_waits_and_then_holds():
    Library().change("", lambda draft: draft.add_examples("salute", takes_of("salute", seeds=[1])))
    waiting = threading.Event()
    remover = threading.Thread(target=Library(lambda *_: waiting.set()).change, args=("", lambda d: d.remove("salute")))

    def meanwhile(_):
        remover.start()
        assert waiting.wait(30)

    Library().change("", meanwhile)
    remover.join()
    assert "salute" not in Library().model().gestures


def test_sensitivity_moves_the_threshold_and_undo_moves_it_back():
    def threshold():
        return Recognizer(Library().model()).thresholds["wave"]

    usual = threshold()
    Library().change("a change", lambda draft: draft.set_sensitivity("wave", 0.8))
    assert threshold() == pytest.approx(Recognizer(load_model(), per_gesture={"wave": 0.8}).thresholds["wave"])
    assert (Library().undo(), threshold()) == ("a change", usual)
    with pytest.raises(InputError, match="nothing to undo"):
        Library().undo()


def test_a_damaged_take_is_named_and_can_be_removed():
    shutil.copytree(RELEASED / "recordings/salute", paths.library_folder() / "recordings/salute")
    damaged = next(paths.library_folder().glob("recordings/salute/*.skel"))
    damaged.write_bytes(b"no recording")
    with pytest.raises(InputError) as refusal:
        Library().rebuild()
    assert str(damaged) in str(refusal.value)
    (kept,) = Library().change("", lambda draft: draft.remove("salute")).removed
    assert (kept / damaged.name).read_bytes() == b"no recording"


@on_linux
def test_only_its_user_can_read_it():
    shutil.copytree(RELEASED / "recordings/salute", paths.library_folder() / "recordings/salute")
    Library().change("", lambda draft: draft.remove("salute"))
    files = [path for path in paths.library_folder().rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert stat.S_IMODE(paths.library_folder().stat().st_mode) == 0o700
