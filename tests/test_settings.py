import pytest
from shorthand import HARDWARE

import ruleduck


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 5}, "between 0 and 1"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": float("nan")}, "finite"),
        ({"min_support": "1e-999999999"}, "decimal places"),
        ({"min_confidence": "high"}, '--min-confidence is "high"; it must be a number'),
        ({"min_count": 1.5}, "whole number"),
        ({"min_count": True}, "whole number"),
        ({"max_size": 0}, "1 or more"),
        ({"min_support": 0.1, "min_count": 2}, "exclude each other"),
        ({"memory_limit": "lots"}, "such as 2GB"),
        ({"job": ""}, "not blank"),
        ({"engine": "duck"}, 'did you mean "duckdb"'),
        ({"minsupport": 0.1}, 'did you mean "min_support"'),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(HARDWARE, **options)
