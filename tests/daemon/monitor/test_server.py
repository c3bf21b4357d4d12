import json
from http.client import HTTPConnection

import pytest

from gestured.monitor.editor import key_of
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from tests.daemon.monitor.pages import serving
from tests.support import GESTURED, free_port, running

JSON = {"Content-Type": "application/json"}


def request(url, method, path, body=None, headers=JSON):
    connection = HTTPConnection(url.split("/")[2])
    connection.request(method, path, body and json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_the_command_serves_its_own_page_and_files_and_no_others(tmp_path):
    write_recording(file := tmp_path / "take.skel", perform([]), with_labels=False)
    labels = f"/api/recordings/{key_of(file)}/labels"
    expected = [
        ("GET", "/", {}, 200),
        ("GET", f"/api/recordings/{key_of(file)}", {}, 200),
        ("GET", "/", {"Host": "elsewhere.example"}, 403),
        ("GET", "/events", {"Origin": "http://localhost:8000"}, 403),
        ("PUT", labels, {"Origin": "https://elsewhere.example", **JSON}, 403),
        ("POST", "/api/lesson", {"Content-Type": "text/plain"}, 415),
        ("GET", "/../app.py", {}, 404),
        ("GET", "/api/recordings/1", {}, 400),
        ("GET", f"/api/recordings/{key_of(file)}/video", {}, 404),
        ("GET", f"/api/library/take?path={file}", {}, 400),
    ]
    with running(*GESTURED, "monitor", file, "--port", 0, "--connect", f"tcp://127.0.0.1:{free_port()}") as process:
        url = process.stdout.readline().split()[-1]
        for method, path, headers, status in expected:
            body = None if method == "GET" else {"name": "x", "labels": []}
            assert request(url, method, path, body, headers)[0] == status, path
    assert [each.name for each in tmp_path.iterdir()] == ["take.skel"]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ({"gesture": "=1+1"}, "cannot name a gesture"),
        ({"gesture": "Background"}, "stands for no gesture"),
        ({"start": 500, "end": 501}, "outside the recording"),
        ({"body": 7}, "body 7 is not in this recording"),
    ],
)
def test_a_label_that_could_not_be_read_again_is_not_saved(label, words, tmp_path):
    write_recording(file := tmp_path / "take.skel", perform([]), with_labels=False)
    with serving(file) as url:
        version = json.loads(request(url, "GET", f"/api/recordings/{key_of(file)}")[1])["version"]
        body = {"version": version, "labels": [{"gesture": "fine", "start": 0, "end": 1} | label]}
        status, text = request(url, "PUT", f"/api/recordings/{key_of(file)}/labels", body)
    assert (status, words in text) == (400, True), text
    assert [each.name for each in tmp_path.iterdir()] == ["take.skel"]
