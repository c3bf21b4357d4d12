"""Starts gestured at logon on Windows, through the Task Scheduler."""

import getpass
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from gestured_drivers.errors import InputError

# A trigger for one user needs no elevation, unlike `schtasks /sc onlogon`, which is for all. The scheduler's defaults
# would keep the task from running on a battery, end it after three days, and give it a low priority.
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>4</Priority>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author"><Exec><Command>{python}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


def task_definition(arguments: Sequence[str]) -> bytes:
    """Of a task that runs `gestured` with these arguments."""
    fields = {
        "user": "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser()))),
        "python": f'"{sys.executable}"',
        "arguments": subprocess.list2cmdline(["-P", "-m", "gestured", *arguments]),
    }
    if unfit := next((text for text in fields.values() if not text.isprintable()), None):
        raise InputError(f"a task cannot hold {unfit!r}: use names with printable characters only")
    return _TASK.format_map({name: escape(text) for name, text in fields.items()}).encode("utf-16")


def register_task(definition: Path) -> None:
    """Under the file's name, in place of any task of that name."""
    command = ["schtasks", "/create", "/f", "/tn", definition.stem, "/xml", str(definition)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"the Task Scheduler refuses ({done.stderr.strip()}): import {definition} in its window")
