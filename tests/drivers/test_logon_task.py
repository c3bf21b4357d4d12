"""`gestured service install` on Windows."""

import subprocess
import sys
from xml.etree import ElementTree

from gestured.service.logon_task import register_task, task_definition
from tests.drivers.standins.rig import on_windows
from tests.support import gestured, refused


def fields(definition):
    return {each.tag.partition("}")[2]: each.text for each in ElementTree.fromstring(definition).iter()}


def test_the_task_is_one_users_and_runs_on_a_battery_without_a_time_limit():
    task = fields(task_definition(["bridge", "keys", "--map", "clap=<", "--config", "C:\\R & D\\keys.toml"]))
    assert task["Command"] == f'"{sys.executable}"'
    assert task["Arguments"] == '-P -m gestured bridge keys --map clap=< --config "C:\\R & D\\keys.toml"'
    assert task["UserId"]
    assert (task["DisallowStartIfOnBatteries"], task["StopIfGoingOnBatteries"]) == ("false", "false")
    assert task["ExecutionTimeLimit"] == "PT0S"


@on_windows
def test_the_task_scheduler_takes_a_bridges_task(own_home):
    """It is registered under a name of its own, so that it replaces no real one."""
    assert "--system" in refused("service", "install", "--system")
    done = gestured("service", "install", "--bridge", "osc", "--folder", own_home, "--", "--to", "9001")
    assert done.returncode == 0, done.stderr
    assert fields((own_home / "gestured-osc.xml").read_bytes())["Arguments"].endswith("bridge osc --to 9001")
    register_task((own_home / "gestured-osc.xml").rename(own_home / "gestured-test.xml"))
    assert subprocess.run(["schtasks", "/delete", "/f", "/tn", "gestured-test"]).returncode == 0
