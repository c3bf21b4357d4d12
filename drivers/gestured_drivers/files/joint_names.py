"""Joints as files spell them, and the layout that a set of them belongs to."""

import logging
import re
from collections.abc import Set

from gestured_drivers.errors import InputError
from gestured_drivers.skeleton import LAYOUTS, Layout

log = logging.getLogger(__name__)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _spellings(joint: str) -> set[str]:
    words = [word.lower() for word in re.findall("[A-Z][a-z]+", joint)]
    sides = [word for word in words if word in ("left", "right")]
    if not sides:
        found = {"".join(words), "".join(reversed(words))}
        return found | {spelling.replace("center", "centre") for spelling in found}
    part = "".join(word for word in words if word != sides[0])
    return {spelling for side in (sides[0], sides[0][0]) for spelling in (side + part, part + side)}


def joint_key(joint: str) -> str:
    """The same for a joint in every layout."""
    return min(_spellings(joint))


KEYS = {  # by plain spelling
    spelling: joint_key(joint) for each in LAYOUTS.values() for joint in each.joints for spelling in _spellings(joint)
}


def layout_of(keys: Set[str]) -> Layout:
    """The layout that has most of these joints, and the fewest others."""
    layout = min(LAYOUTS.values(), key=lambda each: (len(keys - set(map(joint_key, each.joints))), len(each.joints)))
    missing = [joint for joint in layout.joints if joint_key(joint) not in keys]
    if needed := [joint for joint in missing if re.fullmatch("(Left|Right)?(Shoulder|Elbow|Hand)(Left|Right)?", joint)]:
        raise InputError(f"it names no {', '.join(needed)}: gestures need the shoulders, elbows and hands")
    return layout


def mention_missing(layout: Layout, present: list[bool]) -> None:
    if missing := [joint for joint, there in zip(layout.joints, present, strict=True) if not there]:
        log.warning("These joints are not in the file, so they count as untracked: %s", ", ".join(missing))
