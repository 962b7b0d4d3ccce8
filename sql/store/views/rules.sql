{# A row for each rule of each job's latest run. #}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.all_named("", among="WHERE " ~ runs.is_latest()) }})
