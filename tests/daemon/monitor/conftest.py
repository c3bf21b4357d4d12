import pytest

from gestured_drivers.motion.performer import perform
from tests.daemon.monitor.editing import MOVES, Editing, unlabelled
from tests.daemon.monitor.pages import serving


@pytest.fixture
def editing(page, tmp_path):
    file = unlabelled(tmp_path / "take.skel", perform(MOVES))
    with serving(file) as url:
        editor = Editing(page, file)
        editor.open(url)
        yield editor
