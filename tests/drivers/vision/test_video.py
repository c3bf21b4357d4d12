"""Video files as recordings."""

import os
import re

import numpy as np
import pytest

from gestured import read_recording
from gestured_drivers.errors import InputError
from gestured_drivers.vision.shots import Lens
from gestured_drivers.vision.video import read_video, video_shots
from tests.drivers.vision.footage import joint, write_video


@pytest.fixture(scope="module")
def upright(swiping, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "upright.mp4", [each[:, 160:480] for each in swiping[:5]])


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_phones_clip_is_turned_upright(turn, upright, swiping, tmp_path):
    lying = write_video(tmp_path / "phone.mp4", [each[:, 160:480] for each in swiping[:5]], turn=turn)
    ours, right = (read_recording(each).tracks[0] for each in (lying, upright))
    for name in ("Head", "HandLeft", "FootRight"):
        np.testing.assert_allclose(joint(ours, name)[-1, :2], joint(right, name)[-1, :2], atol=0.06)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_selfie_that_a_player_would_mirror_is_upright_and_as_the_camera_saw_it(turn, swiping, tmp_path):
    (shot,) = video_shots(write_video(tmp_path / "selfie.mp4", swiping[:1], turn=turn, mirror=True), 65)
    assert abs(shot.image.astype(int) - swiping[0]).mean() < 5


@pytest.mark.parametrize(
    ("turn", "width", "shape"), [(0, 2, (240, 640)), (0, 0.5, (480, 320)), (90, 2, (480, 320)), (180, 2, (240, 640))]
)
def test_pixels_that_are_not_square_are_made_so(turn, width, shape, swiping, tmp_path):
    (shot,) = video_shots(write_video(tmp_path / "camcorder.mp4", swiping[:1], turn=turn, width=width), 65)
    assert shot.image.shape[:2] == shape
    assert shot.lens == Lens.of(*shape[::-1], 65)


def test_a_quicktime_file_may_begin_with_padding(swiping, tmp_path):
    video = write_video(tmp_path / "clip.mov", swiping[:4], fps=10)
    video.write_bytes(video.read_bytes().replace(b"ftyp", b"free", 1))
    assert len(list(video_shots(video, 65))) == 4


def test_a_damaged_image_does_not_end_a_video(swiping, tmp_path):
    video = write_video(tmp_path / "clip.mp4", swiping[:30], fps=10)
    content = video.read_bytes()
    starts = [each.start() for each in re.finditer(b"\0\0\x01\xb6", content)]  # of MPEG-4's images
    video.write_bytes(content[: starts[5]] + bytes(starts[7] - starts[5]) + content[starts[7] :])
    assert list(video_shots(video, 65))[-1].time == pytest.approx(2.9)


@pytest.mark.parametrize(
    "name", ["100%d é.mp4", "clip.avi", "clip.mkv", "CLIP.MOV", "caf\udce9.mp4"][: 4 if os.name == "nt" else 5]
)
def test_any_name_and_container_keeps_its_times(name, swiping, tmp_path):
    written = write_video(tmp_path / f"clip{name[-4:].lower()}", swiping[:4], fps=10)
    shots = video_shots(written.rename(tmp_path / name), 65)
    assert [shot.time for shot in shots] == pytest.approx([0, 0.1, 0.2, 0.3])


@pytest.mark.parametrize("fps", [24, 30, 50, 60, 120, 240])
def test_no_more_images_are_looked_at_than_the_recogniser_can_use(fps, swiping, tmp_path):
    video = write_video(tmp_path / "fast.mp4", [swiping[0][:32, :32]] * fps, fps)
    assert 24 <= len(list(video_shots(video, 65))) <= 36


def test_progress_is_reported_and_a_file_is_tracked_again_only_once_it_has_changed(swiping, tmp_path):
    video, shares = write_video(tmp_path / "clip.mp4", swiping[:4]), []
    first = read_video(video, shares.append)
    assert shares == [0.25, 0.5, 0.75, 1]
    assert read_video(video) is first
    assert len(read_video(write_video(video, swiping[:3]))) == 3


def test_a_video_that_ends_early_is_read_as_far_as_it_goes_with_a_warning(swiping, tmp_path, caplog):
    video = write_video(tmp_path / "clip.avi", swiping, fps=5)
    assert len(list(video_shots(video, 65))) == len(swiping)
    assert not caplog.text
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert len(list(video_shots(video, 65))) == pytest.approx(len(swiping) / 2, abs=2)
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: b"", "no video of a known kind"),
        (lambda content: b"ffconcat version 1.0\nfile upright.mp4\n", "no video of a known kind"),
    ],
    ids=["unfinished", "empty", "a playlist"],
)
def test_what_is_no_whole_video_is_refused_with_the_cause(spoil, words, upright, capfd):
    spoilt = upright.with_name("spoilt.mp4")
    spoilt.write_bytes(spoil(upright.read_bytes()))
    with pytest.raises(InputError, match=words):
        read_recording(spoilt)
    assert not capfd.readouterr().err
