{# As `rule_changes`, between any two mining runs. Choose run_id and earlier_run_id. #}
{% from "store/macros/comparisons.sql" import compared_rules %}
{% import "store/macros/runs.sql" as runs %}
{% set mining_runs = "(SELECT run_id FROM runs WHERE " ~ runs.is_good() ~ " AND kind = 'mine')" %}
{% set every_pair %}
SELECT one.run_id, other.run_id AS earlier_run_id
FROM {{ mining_runs }} AS one
CROSS JOIN {{ mining_runs }} AS other
{% endset %}
{{ compared_rules("", pairs=every_pair, among="") }}
