import inspect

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
        ({"min_confidence": 80}, "for 80%, write that or 0.8$"),
        ({"min_support": "101%"}, "between 0 and 1, or 100%"),
        ({"min_support": "2%%"}, "such as 0.02 or 2%"),
        ({"min_lift": "2%"}, "it must be a number"),
        ({"max_len": 2}, 'did you mean "max_size"'),
        ({"supp": 0.1}, 'did you mean "min_support"'),
        ({"min_threshold": 0.5}, "give min_confidence or min_lift"),
        ({"use_colnames": True}, "leave it out"),
        ({"target": "closed"}, "keep chooses the kind"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(HARDWARE, **options)


@pytest.mark.parametrize(("support", "n_itemsets"), [("7%", 2), (f"7.{'0' * 40}1%", 1)])
def test_a_percentage_is_exact(support, n_itemsets):
    run = ruleduck.mine([["a"]] * 7 + [["b"]] * 93, min_support=support)
    assert run.n_itemsets == n_itemsets


def test_help_lists_the_options_as_keywords():
    parameters = inspect.signature(ruleduck.mine).parameters
    assert (next(iter(parameters)), parameters["job"].default) == ("source", "default")
