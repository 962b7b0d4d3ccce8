{# A row for each item of each rule in the view `rules`, for tools without list types. #}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set latest_rules = rules.all_named("", among="WHERE " ~ runs.is_latest(), with_test=false) %}
{{ rules.one_row_per_item("(" ~ latest_rules ~ ")") }}
