"""What a configuration may name, and what a game's own tests get."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from gestured import load_model, paths, save_model, subscribe
from gestured.config import load_config
from gestured.service.loading import load
from gestured.service.reloading import ModelWatcher
from gestured.teaching.library import Library, is_outdated
from gestured.testing import Daemon, replay
from gestured_drivers.errors import InputError
from gestured_models.methods.sss.parameters import without
from tests.support import names, on_linux, until


@pytest.fixture
def configured(own_home):
    def loaded(text):
        (own_home / "gestured.toml").write_text(text)
        return load(load_config())

    return loaded


@pytest.fixture
def without_kick(starter):
    paths.library_folder().mkdir()
    save_model(without(starter, {"kick"}), paths.library_model())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[gestures]\nwav = 0.7", "did you mean wave"),
        ("[players]\nengage = 'raise_hands'", "did you mean raise_hand"),
        ("[players]\nengage = 'sweep'", "swipe_left and swipe_right have replaced it"),
        ("[players]\ncount = 0", "players.count is wrong"),
        ("[poses.tilt]\nleen = [10, 90]", "did you mean lean"),
        ("[poses.tilt]\nlean = [90, 10]", "smaller bound first"),
        ("[poses.tilt]\nlean = [nan, 10]", "smaller bound first"),
        ("[poses.tilt]\nlean = 10", "give a measure and its range"),
        ("[poses.tilt]\nhold = 1", "has no ranges"),
        ("[poses.'a/b']\nlean = [10, 90]", "cannot name a pose"),
    ],
)
def test_a_mistake_is_named_with_its_fix(text, words, configured):
    with pytest.raises(InputError, match=words):
        configured(text)


def test_the_sensitivity_of_a_removed_gesture_does_not_stop_the_start(without_kick, configured, caplog):
    assert configured("[gestures]\nkick = 0.7\nwave2 = 0.7\nclap = 0.6").sensitivities == {"clap": 0.6}
    assert ["'kick'" in caplog.text, "'wave2'" in caplog.text] == [True, True]


def test_a_configuration_that_names_sweep_starts_and_is_told_what_replaced_it(configured, caplog):
    assert configured("[gestures]\nsweep = 0.7").sensitivities == {}
    assert "swipe_left and swipe_right" in caplog.text


def test_a_games_replay_ignores_the_developers_library_and_configuration(without_kick, own_home, take):
    (own_home / "gestured.toml").write_text("[players]\nx = [5, 6]")
    with replay(take, sensitivity={"clap": 0.55}) as daemon:
        events = subscribe(daemon.endpoint, until_stopped=True)
        assert names(events) == ["wave", "kick", "clap"]
    assert events.status.sensitivities == {"clap": 0.55}


def test_a_replay_that_cannot_start_says_why(take):
    with pytest.raises(ChildProcessError, match="sensitivity is wrong"):
        replay(take, sensitivity=7)


def test_a_library_of_an_earlier_release_runs_while_the_daemon_rebuilds_it():
    shutil.copytree(Path(__file__).parents[1] / "released/library", paths.library_folder())
    before = load_model(paths.library_model()).gestures
    with Daemon("run", "--driver", "synthetic") as daemon, subscribe(daemon.endpoint, topics="status") as statuses:
        until(lambda: f"Publishing on {daemon.endpoint}: {', '.join(before)}" in daemon.log)
        after = until(lambda: "swipe_left" in (gestures := statuses.get(30).gestures) and gestures, 240)
    assert set(before) < set(after)
    assert not is_outdated()


def test_a_librarys_damaged_model_is_made_again_at_the_start():
    Library().change("", lambda draft: draft.remove("kick"))
    paths.library_model().write_bytes(paths.library_model().read_bytes()[:999])
    with closing(ModelWatcher(load_config())) as models:
        assert set(models.loaded.recognizer.gestures) == set(load_model().gestures) - {"kick"}


@on_linux
def test_a_model_under_a_name_that_is_not_utf8_is_published(starter, take, tmp_path):
    save_model(starter, tmp_path / "caf\udce9.model")
    with replay(take, model=tmp_path / "caf\udce9.model") as daemon:
        events = subscribe(daemon.endpoint, topics="status", until_stopped=True)
        assert events.get(30).model == f"{tmp_path}/caf\\udce9.model"
