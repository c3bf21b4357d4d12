"""Each layout's map to the joints that a model reads."""

from itertools import product

import numpy as np
import pytest

from gestured import InputError, ModelError, detect
from gestured_drivers.motion.performer import perform
from gestured_drivers.skeleton import AZURE, LAYOUTS, NITE, Layout, layout_named
from gestured_models.body.joints import joint_map
from tests.support import in_layout, names


@pytest.mark.parametrize(("wanted", "sensor"), list(product(LAYOUTS.values(), repeat=2)), ids=lambda each: each.name)
def test_a_joint_is_near_the_same_place_whichever_sensor_saw_it(wanted, sensor):
    moment = perform(["wave"], pause=0).cut(30, 31)
    direct, through = in_layout(moment, wanted), in_layout(in_layout(moment, sensor), wanted)
    assert np.linalg.norm(direct.tracks[0].positions - through.tracks[0].positions, axis=2).max() < 0.2  # a hand


def test_gestures_are_found_in_the_azure_layout(starter):
    assert names(detect(starter, in_layout(perform(["wave", "kick"]), AZURE))) == ["wave", "kick"]


def test_an_unknown_layout_or_joint_is_an_error():
    with pytest.raises(InputError, match="no layout 'kinect3'"):
        layout_named("kinect3")
    with pytest.raises(ModelError, match="joint Neck, and the layout head has no stand-in"):
        joint_map(NITE, Layout("head", ("Head",), (-1,)))
