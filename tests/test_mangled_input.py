import pytest

from tests.fuzz import READERS, faults


@pytest.mark.parametrize("reader", READERS)
def test_mangled_input_is_read_or_clearly_refused(reader, tmp_path):
    assert faults(reader, range(150 if reader == "models" else 500), tmp_path) == {}
