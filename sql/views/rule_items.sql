{# A row for each item of each rule in `rules`, for tools without list types. #}
{% for side in ("antecedent", "consequent") %}
{{ "UNION ALL" if not loop.first }}
SELECT
    job, run_id, segment, rule_id, '{{ side }}' AS side,
    unnest({{ side }}) AS item,
    unnest({{ side }}_labels) AS label
FROM rules
{% endfor %}
