from collections import defaultdict

import pytest

from ruleduck.cli.main import cli as ruleduck
from ruleduck.cli.parameters import DeclaredOption
from ruleduck.settings.synonyms import ADVICE, SYNONYMS

# The same meaning under the same heading, with other values or defaults.
OTHER_VALUES = {
    "--antecedent": "mine allows these items, rules needs them, and explain takes the whole side",
    "--consequent": "likewise",
    "--basket": "load takes only whole columns, by which it tells what a file restates",
    "--format": "rows, a result of several parts and an export each have their own formats",
    "--ignore-column": "mine makes no items of it, and a learner no conditions",
    "--job": "a run that is made defaults to `default`, and `run` takes several",
    "--limit": "explain shows 5 baskets unless told",
    "--sort": "rules and itemsets have different measures",
    "--store": "load never writes to its source",
    "--target": "learn can do without one, and subgroups cannot",
}
# The same idea, applied to what the command works on.
OTHER_SUBJECTS = {
    "--beam": "learn always has a beam, and subgroups only if asked",
    "--bins": "a few ranges make items, and many make conditions",
    "--customer": "a column where a source is read, and one customer where a cart is given",
    "--ignore-case": "mine merges items, and predict matches a model's values",
    "--item": "a column where a source is read, and a value where a run is",
    "--max-conditions": "of a rule or of a subgroup",
    "--max-rules": "a model is made to fit it, and mine refuses what does not",
    "--min-count": "of baskets, or of a learner's rows",
    "--no-filler": "a guess on a page, or a popular item for a cart",
    "--time": "it bounds a window of baskets, and load tells by it what a file restates",
    "--top": "the best rules, offers or subgroups",
}


def uses_by_flag():
    uses = defaultdict(list)
    for command in ruleduck.commands.values():
        for option in command.params:
            if option.param_type_name == "option":
                assert isinstance(option, DeclaredOption)
                uses[option.opts[0]].append(option)
    return uses


def test_an_option_of_several_commands_is_declared_once_or_known_to_differ():
    differing = {
        flag
        for flag, uses in uses_by_flag().items()
        if len({(each.field.metadata["option"], each.field.default) for each in uses}) > 1
    }
    assert differing == OTHER_VALUES.keys() | OTHER_SUBJECTS.keys()


def test_an_option_has_one_heading():
    moving = {flag for flag, uses in uses_by_flag().items() if len({e.heading for e in uses}) > 1}
    assert moving <= OTHER_SUBJECTS.keys()


def test_an_option_says_so_if_it_can_be_repeated():
    for flag, uses in uses_by_flag().items():
        for each in uses:
            assert ("Repeat" in each.help) == (each.field.default == ()), flag


def test_synonyms_lead_to_options_that_exist():
    names = {flag[2:].replace("-", "_") for flag in uses_by_flag()}
    assert {name for options in SYNONYMS.values() for name in options} <= names
    for _, mark, advice in ADVICE:
        assert mark in names
        advice.format_map(dict.fromkeys(names))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mine shop.duckdb --max-len 2", 'did you mean "--max-size"? See `ruleduck mine --help`.'),
        ("mine shop.duckdb --min_support 1", 'did you mean "--min-support"?'),
        ("mine shop.duckdb --min-threshold 1", "give --min-confidence or --min-lift"),
        ("mine shop.duckdb -o rules.csv", "`rules` and `export` write them"),
        ("mine shop.duckdb --best", "it belongs to `rules`, `export`"),
        ("mine shop.duckdb --by a --by b", '--by takes one value, but has "a", "b"'),
        ("rules shop.duckdb --top 5", 'did you mean "--limit"?'),
        ("recommend shop.duckdb --limit 5", 'did you mean "--top"?'),
        ("itemsets shop.duckdb --keep closed", "give --closed"),
        ("evaluate a.csv --target class", "use `learn` with --cross-validate"),
        ("rules --store shop.duckdb", "name the store first"),
        ("rules", "give the DuckDB file with the results"),
        ("export shop.duckdb", "give the file or database to write"),
        ("report shop.duckdb out.html", "a file to write goes after --output"),
        ("rules shop.duckdb --limit", "requires an argument"),
        ("rule", "See `ruleduck --help`."),
    ],
)
def test_a_usage_error_gives_the_fix_and_the_way_to_the_help(cli, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert outcome.err.endswith("--help`.\n")


def test_a_usage_error_does_not_repeat_a_password(cli):
    url = "nodb://ana:s3cret@localhost/db"
    for arguments in [url], ["rules", "a", url], ["baskets", "a", "--source", url, "--source", "b"]:
        outcome = cli(*arguments)
        assert (outcome.code, "s3cret" in outcome.err) == (2, False)


def test_values_joined_by_commas_are_told_apart(cli, shop):
    assert "repeat the option" in cli("mine", shop, "--exclude", "hammer,nails").err
    assert "repeat the option" in cli("recommend", shop, "--item", "hammer,nails").err
