"""Errors name keyword arguments, for Python's sake. This words them for the command line."""

import re

_OF_READING = ("layout", "unit", "time_unit", "fps", "first_column", "joint_columns")
_OTHERS = ("method", "either_side", "joints", "add_to", "classifier", "seed", "folds", "people", "topics")
_SPELT = {"topics": "topic"}
_ARGUMENT = rf"({'|'.join((*_OF_READING, *_OTHERS))})(?:=['\"]?([\w.-]+)['\"]?)?"


def with_flags(message: str) -> str:
    """`joints='all'` becomes --joints all, and `fps=30` becomes gestured convert --fps 30."""

    def flags(quoted: re.Match[str]) -> str:
        arguments = re.findall(_ARGUMENT, quoted[0])
        command = ["gestured convert"] if arguments[0][0] in _OF_READING else []
        return " ".join(
            command + [f"--{_SPELT.get(name, name).replace('_', '-')} {value}".rstrip() for name, value in arguments]
        )

    return re.sub(rf"`{_ARGUMENT}(?:, {_ARGUMENT})*`", flags, message)
