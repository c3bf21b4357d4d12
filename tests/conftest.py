import importlib.util
import os
import shutil
from pathlib import Path

import pytest

from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.model_file import load_model
from tests.drivers.standins.rig import Rig, environment_for
from tests.support import require


def pytest_collection_modifyitems(items):
    """The run under Wine takes as long as all the rest, which a second worker gets on with meanwhile."""
    items.sort(key=lambda item: item.path.name != "test_under_wine.py")


@pytest.fixture(scope="session")
def datasets():
    """The folder of the published data sets."""
    folder = os.environ.get("GESTURED_DATASETS")
    require(folder, "real recordings: set GESTURED_DATASETS to the folder that holds the data sets")
    return Path(folder)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Keeps tests away from the user's configuration and gesture library."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GESTURED_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def standins(tmp_path_factory):
    """The variables that lead the drivers to the stand-ins for the vendor libraries."""
    return environment_for(tmp_path_factory.mktemp("standins"))


@pytest.fixture
def make_rig(standins, tmp_path, monkeypatch):
    for name, value in {**standins, "STANDIN_TAPE": str(tmp_path / "tape")}.items():
        monkeypatch.setenv(name, value)
    return lambda name, recording, **options: Rig(name, recording, tmp_path / "tape", **options)


@pytest.fixture(scope="session")
def starter():
    return load_model()


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    """A recording of three starter gestures, on disk."""
    path = tmp_path_factory.mktemp("take") / "take.skel"
    write_recording(path, perform(["wave", "kick", "clap"]))
    return path


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(chromium and importlib.util.find_spec("playwright"), "Chromium on PATH, and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Any uncaught error in the page's scripts fails the test."""
    context, errors = browser.new_context(viewport={"width": 1440, "height": 860}), []
    opened = context.new_page()
    opened.on("pageerror", lambda error: errors.append(error))
    yield opened
    context.close()
    assert not errors
