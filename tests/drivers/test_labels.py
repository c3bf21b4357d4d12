"""Labels files as people save them, and as the editor saves them again."""

from dataclasses import replace

import pytest

from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import read_labels, update_labels, write_labels
from gestured_drivers.recording import Label


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.labels.csv"


@pytest.mark.parametrize(
    "text",
    [
        "gesture,start,end,point\nwave,1.5,3,2\nhé ho,61,62.25,\n",
        "\ufeffMy labels\r\n\r\nGesture;Start (s);End (s);Point;\r\nhé ho;61;62,25;;\r\n;;;\r\nwave ;1,5;3;2;\r\n",
        "end_ms\tnote\tlabel\tstart_ms\tpoint_ms\n"
        "3000\tok\twave\t1500\t2000\n62250\t\the\u0301 ho\t61000\tn/a\n5000\t\tBackground\t4000\n",
        'gesture,start,end,point\n"wave",0:01.5,00:00:03,2 s\nhé ho,1:01,"62,25"',
        "gesture,start,end,point\nwave,1.5,3,2\nhé ho,61,62.25,\nTotal,62.5,65.25,2\n",
        "gesture,start,end,point\nwave,1.5,3,2\nhé ho,61,62.25,\ntotal,2 labels\n",
    ],
)
def test_labels_as_people_save_them(text, file):
    file.write_text(text, "utf-8", newline="")
    labels = (Label("wave", 1.5, 3, 2), Label("hé ho", 61, 62.25))
    assert read_labels(file) == labels
    edited = (replace(labels[0], end=3.5, body=2), labels[1], Label("kick", 70, 71))
    update_labels(file, edited)
    assert read_labels(file) == edited


@pytest.mark.parametrize("name", ["sum", "total", "mean", "average", "Sum"])
def test_the_last_gesture_may_be_called_like_a_total(name, file):
    labels = (Label("wave", 1, 2, body=1), Label("wave", 3, 4, body=2), Label(name, 5, 6))
    write_labels(file, labels)
    assert read_labels(file) == labels


def test_editing_keeps_what_a_person_has_added(file):
    file.write_bytes(
        b"# Gr\xfc\xdfe\r\nlabel;start;end;note\r\nwave;1,5;3;good\r\nbackground;4;5;phone\r\n"
        b'kick;6;7;"late; weak"\r\nclap;8;9;\r\n# end\r\n'
    )
    update_labels(file, [Label("wave", 1.5, 3), Label("punch", 6.5, 7), Label("bend", 10, 11, body=2)])
    assert file.read_bytes() == (
        b"# Gr\xfc\xdfe\r\nlabel;start;end;note;body\r\nwave;1,5;3;good\r\nbackground;4;5;phone\r\n"
        b'punch;6.5;7.0;"late; weak";\r\nbend;10.0;11.0;;2\r\n# end\r\n'
    )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("wave,3,1", "swap them"),
        ("sum,3,1", "swap them"),
        ("wave,300,400", "outside the recording"),
        ("wave,soon,2", "'soon'"),
        ("a/b,1,2", "cannot name"),
        ("wave,1,2,Ann", "'Ann' as its body"),
        ("wave,1,5,2,5", "5 cells"),
    ],
)
def test_a_bad_label_is_refused_by_its_line(row, words, file):
    file.write_text(f"gesture,start,end,body\n{row}\n")
    with pytest.raises(InputError, match=f"a.labels.csv: line 2.*{words}"):
        read_labels(file, 10)
