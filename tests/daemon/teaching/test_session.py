from gestured import Recognizer, subscribe
from gestured.teaching.library import Library
from gestured.teaching.session import learn_gesture
from gestured.testing import Daemon
from gestured_drivers.motion.performer import perform
from tests.daemon.teaching.scenes import takes_of
from tests.support import free_port, gestured, names, refused, until


def test_a_running_daemon_learns_from_the_player_in_the_zone_and_keeps_the_starter_gestures(tmp_path):
    (tmp_path / "zone.toml").write_text("[players]\nx = [0, 2]\n")
    people = ("--source", "clap", "--source", "salute")
    with Daemon("run", "--config", tmp_path / "zone.toml", "--driver", "synthetic", *people, "--speed", "6") as daemon:
        done = gestured("teach", "salute", "--connect", daemon.endpoint)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
        assert "GO  Do it once" in done.stderr
        assert ("Watching body 1" in done.stderr, "Watching body 2" in done.stderr) == (False, True)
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
    model, (warning,), missed = learn_gesture(Library(), "hello", takes_of("wave", "hello"))
    assert missed == 0
    assert warning.startswith("hello looks like wave (3 of 3 takes)")
    assert names(Recognizer(model).run(perform(["wave"], seed=7))) == ["hello"]


def test_a_pose_is_taught_from_the_command_line():
    with Daemon("run", "--driver", "synthetic", "--source", "t_pose", "--speed", "6") as daemon:
        assert gestured("teach", "wings", "--pose", "--connect", daemon.endpoint).stdout.startswith("Learnt wings.")
        with subscribe(daemon.endpoint, topics="pose", poses=["wings"]) as changes:
            assert {changes.get(30).state for _ in range(2)} == {"began", "ended"}
    assert ["wings", "taught", "pose", "3"] in map(str.split, gestured("gestures", "list").stdout.splitlines())


def test_teaching_without_a_daemon_says_so():
    done = gestured("teach", "salute", "--connect", f"tcp://127.0.0.1:{free_port()}")
    assert (done.returncode, "no daemon answers" in done.stderr) == (2, True)
    assert "spell it like that" in refused("teach", "Wave")
