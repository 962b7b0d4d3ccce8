{# A row for each rule and mined segment of each job's latest run with --by, with a verdict. #}
{% from "store/macros/segment_verdicts.sql" import segment_verdicts %}
{{ segment_verdicts("", "latest_runs") }}
