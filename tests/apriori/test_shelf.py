import sys

import numpy as np

from ruleduck.apriori.lists.shelf import FiledArray


def test_an_unused_file_goes_before_the_next_is_made(tmp_path):
    kept = [FiledArray(np.arange(3), tmp_path), FiledArray(np.arange(4), tmp_path)]
    del kept[0]
    kept.append(FiledArray(np.arange(5), tmp_path))
    assert len(list(tmp_path.glob("*.array"))) == 2
    assert [array[:].tolist() for array in kept] == [[0, 1, 2, 3], [0, 1, 2, 3, 4]]


def test_letting_go_of_an_array_runs_no_python_in_which_ctrl_c_would_be_lost(tmp_path):
    array = FiledArray(np.arange(3), tmp_path)
    events = []
    sys.setprofile(lambda _, event, __: events.append(event))
    del array
    sys.setprofile(None)
    assert "call" not in events
