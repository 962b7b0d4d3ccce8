{# A row for each rule that is new, dropped or shifted between each job's last two runs. #}
{% from "store/macros/comparisons.sql" import compared_rules %}
{{ compared_rules(
    "",
    pairs="FROM latest_pairs",
    among="WHERE run_id IN (SELECT unnest([run_id, earlier_run_id]) FROM latest_pairs)"
) }}
