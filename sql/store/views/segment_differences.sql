{# Where each segment of a job's latest run differs from the others. #}
{% from "store/macros/differences.sql" import differences %}
{% import "store/macros/runs.sql" as runs %}
{{ differences("", "WHERE " ~ runs.is_latest()) }}
