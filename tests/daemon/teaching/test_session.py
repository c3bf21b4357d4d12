from gestured import Recognizer, subscribe
from gestured.teaching.library import Library
from gestured.teaching.session import learn_gesture
from gestured.testing import Daemon
from gestured_drivers.motion.performer import perform
from tests.daemon.teaching.scenes import takes_of
from tests.support import free_port, gestured, names, refused, until


def test_a_running_daemon_learns_a_gesture_beside_the_starter_ones():
    with Daemon("run", "--driver", "synthetic", "--source", "salute", "--speed", "6") as daemon:
        done = gestured("teach", "salute", "--connect", daemon.endpoint)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
        assert "GO  Do it once" in done.stderr
        assert "Watching body 1" in done.stderr
        events = subscribe(daemon.endpoint)
        assert names(events.get(10) for _ in range(3)) == ["salute"] * 3
        moves = ["wave", "salute", "kick"]
        assert names(Recognizer(Library().model()).run(perform(moves, seed=5))) == moves
        listed = [line.split()[:2] for line in gestured("gestures", "list").stdout.splitlines()]
        assert listed.count(["salute", "taught"]) == 1

        assert "removed" in gestured("gestures", "remove", "salute").stdout
        assert gestured("gestures", "remove", "kick").returncode == 0
        until(lambda: (events.poll(), not {"salute", "kick"} & set(events.status.gestures))[1])
    assert names(Recognizer(Library().model()).run(perform(["kick", "side_kick"]))) == ["side_kick"]
    assert gestured("gestures", "restore", "kick").returncode == 0
    assert "kick" in Library().model().gestures


def test_a_collision_is_warned_of_and_the_users_own_gesture_wins():
    model, warnings = learn_gesture(Library(), "hello", takes_of("wave", "hello"), None)
    assert warnings[0].startswith("hello looks like wave (3 of 3 takes)")
    assert names(Recognizer(model).run(perform(["wave"], seed=7))) == ["hello"]


def test_teaching_without_a_daemon_says_so():
    done = gestured("teach", "salute", "--connect", f"tcp://127.0.0.1:{free_port()}")
    assert (done.returncode, "no daemon answers" in done.stderr) == (2, True)
    assert "spell it like that" in refused("teach", "Wave")
