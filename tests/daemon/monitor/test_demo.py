from gestured import paths
from tests.daemon.monitor.pages import shows, visit
from tests.support import GESTURED, running


def test_the_demo_shows_every_gesture_in_its_first_round_and_leaves_the_users_library_alone(page, starter):
    command = (*GESTURED, "demo", "--port", 0, "--publish", "tcp://127.0.0.1:*", "--speed", 8)
    with running(*command) as demo:
        url = [demo.stdout.readline() for _ in range(3)][1].split()[-1]
        lines = [demo.stdout.readline() for _ in starter.gestures]
        assert sorted(word for line in lines for word in line.split() if word in starter.gestures) == sorted(
            starter.gestures
        )
        visit(page, url + "#gestures")
        page.click("#entry-on")
        shows(page, "Done: switching")
    assert not paths.library_folder().exists()
