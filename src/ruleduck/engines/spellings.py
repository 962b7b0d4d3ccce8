"""What engines spell differently. The counting steps are otherwise the same SQL on all of them.

Templates call these as `spell.name(...)`.
"""

DUCKDB = {
    "explode": "unnest({0})",
    "size": "len({0})",
    # From 1, or from -1 at the end.
    "at": "{0}[{1}]",
    "up_to": "generate_series(0, {0})",
    "after": "{0}[list_position({0}, {1}) + 1:]",
    "where_each": "list_filter({0}, lambda {1}: {2})",
    "collect_sorted": "list_sort(list({0}))",
    # In a sorted list. Comparing neighbours is several times faster than list_distinct.
    "without_repeats": "list_filter({0}, lambda code, place: code IS DISTINCT FROM {0}[place + 1])",
    # Changes no value, but shows the planner the bounds that it loses through unnest.
    "below": "CAST({1} AS UINTEGER) % {0}",
    # A number for each row of a scratch table, with few gaps.
    "row_id": "rowid",
    # A different number for each row of a query.
    "numbered": "row_number() OVER ()",
    # Shifting into the sign bit would be an overflow.
    "bit": "CASE {0} WHEN 63 THEN (-9223372036854775808)::BIGINT ELSE 1::BIGINT << ({0}) END",
    "parameter": "${0}",
}
