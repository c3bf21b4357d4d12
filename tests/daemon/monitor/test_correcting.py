"""That was wrong: from the page, against a real daemon. Each outcome is checked by replaying the frames."""

from contextlib import contextmanager

from gestured import paths
from gestured.testing import Daemon
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from tests.daemon.monitor.pages import ink, press, replayed, serving, shows, tab_to, type_into, visit
from tests.support import free_port, until

MOVES = ["punch", "side_kick", "clap"]


@contextmanager
def replaying(recording, folder, *options, endpoint="tcp://127.0.0.1:*"):
    """Once, and then the person stands still, so that the monitor keeps the frames and the list stays as it is."""
    write_recording(folder / "moves.skel", recording)
    write_recording(folder / "still.skel", perform([], pause=60))
    files = [folder / "moves.skel", *[folder / "still.skel"] * 3]
    with Daemon("replay", *files, "--wait-for-subscriber", *options, endpoint=endpoint) as daemon:
        yield daemon


@contextmanager
def watching(page, recording, folder, *options):
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    with serving(endpoint=endpoint) as url:
        visit(page, url)
        shows(page, "Nothing answers at")
        with replaying(recording, folder, *options, endpoint=endpoint):
            yield


def wrong(gesture):
    return f"#log li:has(b:text-is('{gesture}')) button"


def test_ignoring_an_event_silences_it_and_not_its_neighbours_until_that_is_undone(page, tmp_path):
    moves = perform(MOVES)
    with watching(page, moves, tmp_path):
        page.wait_for_selector(wrong("clap"))
        tab_to(page, wrong("side_kick"))
        press(page, "Enter")
        assert until(lambda: ink(page, "wrong-stage"))
        shows(page, "Not side_kick? What was it really?", "correction")
        tab_to(page, "#wrong >> text=No gesture: ignore it")
        press(page, "Enter")
        shows(page, "Checked: that movement no longer fires side_kick")
        assert replayed(moves) == ["punch", "clap"]
        page.click("header >> text=Gestures")
        page.click("#catalogue >> text=side_kick")
        shows(page, "Correction: this is no gesture")
        page.click("#library-undo")
        shows(page, "Undid ignoring a side_kick")
    assert replayed(moves) == MOVES


def test_an_event_is_saved_as_another_gesture_and_a_new_name_has_to_be_asked_for(page, tmp_path):
    moves = perform(MOVES)
    with watching(page, moves, tmp_path):
        page.click(wrong("punch"))
        page.click("text=Save as this")
        assert (page.is_visible("#wrong"), page.is_visible("#wrong-name")) == (True, False)
        page.select_option("#wrong-gesture", "throw")
        page.click("text=Save as this")
        shows(page, "Checked: that movement now fires throw")
        page.hover("h1")
        page.click(wrong("clap"))
        page.select_option("#wrong-gesture", label="A new gesture…")
        type_into(page, "#wrong-name", "applause")
        press(page, "Enter")
        shows(page, "Checked: that movement now fires applause")
    assert replayed(moves) == ["throw", "side_kick", "applause"]


def test_a_daemon_on_another_model_is_not_said_to_be_corrected(page, tmp_path):
    (tmp_path / "own.model").write_bytes(paths.model_in_use("starter").read_bytes())
    with watching(page, perform(["clap"]), tmp_path, "--model", tmp_path / "own.model"):
        page.click(wrong("clap"))
        page.click("text=No gesture: ignore it")
        shows(page, "Nothing was changed, because the daemon runs")
    assert not paths.library_model().exists()


def test_an_event_from_before_a_restart_is_corrected_on_its_own_frames(page, tmp_path):
    before, after, endpoint = perform(["side_kick", "wave"]), perform(["clap"]), f"tcp://127.0.0.1:{free_port()}"
    with serving(endpoint=endpoint) as url:
        visit(page, url)
        shows(page, "Nothing answers at")
        with replaying(before, tmp_path, endpoint=endpoint):
            page.wait_for_selector(wrong("wave"))  # so the monitor has the whole of the kick
        with replaying(after, tmp_path, endpoint=endpoint):
            page.wait_for_selector(wrong("clap"))
            page.click(wrong("side_kick"))
            page.click("text=No gesture: ignore it")
            shows(page, "Checked: that movement no longer fires side_kick")
    assert (replayed(before), replayed(after)) == (["wave"], ["clap"])
