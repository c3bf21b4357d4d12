"""Drives the editor's timeline as a person would."""

from dataclasses import replace

from gestured import read_recording
from gestured_drivers.files import write_recording
from gestured_drivers.files.labels import labels_path, read_labels
from tests.daemon.monitor.pages import (
    press,
    type_into,
    visit,
)

MOVES = ["wave", "kick", "clap"]
RULER, LABELS, DETECTIONS = -0.4, 0.3, 0.8  # lane heights from the top of a lane


class Editing:
    def __init__(self, page, file):
        self.page, self.file, self.seconds = page, file, read_recording(file).seconds

    def open(self, url):
        visit(self.page, url + "#recordings")
        self.page.wait_for_selector("#model-name:not(:empty)")

    def point(self, time, row=LABELS, lane=0):
        timeline, heading = (
            self.page.locator(each).bounding_box() for each in ("#timeline", f"#lanes label >> nth={lane}")
        )
        return timeline["x"] + timeline["width"] * time / self.seconds, heading["y"] + row * heading["height"]

    def drag(self, start, end, row=LABELS, lane=0, button="left", by_way_of=None):
        self.page.mouse.move(*self.point(start, row, lane))
        self.page.mouse.down(button=button)
        for time in filter(None, (by_way_of, end)):
            self.page.mouse.move(*self.point(time, row, lane), steps=3)
        self.page.mouse.up(button=button)

    def label(self, name, start, end, lane=0):
        type_into(self.page, "#label-name", name)
        self.drag(start, end, lane=lane)

    def save(self):
        press(self.page, "Control+s")
        self.page.wait_for_selector("#save:disabled")
        return self.spans()

    def spans(self):
        return [(each.gesture, round(each.start, 1), round(each.end, 1)) for each in self.labels()]

    def labels(self):
        return read_labels(labels_path(self.file))


def unlabelled(path, recording):
    path.parent.mkdir(exist_ok=True)
    write_recording(path, replace(recording, labels=None))
    return path
