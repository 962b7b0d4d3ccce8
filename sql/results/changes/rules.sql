{# In: $run_id, $earlier_run_id and a section. Out: its rules, those that matter most first.
   Collapsed, the crossings are a row for each itemset, with the most confident of its rules. #}
{% set best = "greatest(confidence, earlier_confidence) DESC, rule_id ASC" %}
SELECT
    *
    {% if section == "collapsed" %}
    , count(*) OVER (PARTITION BY segment, items, change, crossed, setting) AS n_rules
    {% endif %}
FROM {{ schema }}.rule_comparisons
WHERE run_id = $run_id AND earlier_run_id = $earlier_run_id
{% if section == "shifts" %}
    AND shift IS NOT NULL
ORDER BY abs(z) DESC, segment ASC, rule_id ASC
{% else %}
    AND change != 'kept'
{% if section == "collapsed" %}
QUALIFY row_number() OVER (PARTITION BY segment, items, change, crossed, setting ORDER BY {{ best }}) = 1
{% endif %}
ORDER BY abs(count - earlier_count) DESC NULLS LAST, greatest(count, earlier_count) DESC, segment ASC, {{ best }}
{% endif %}
LIMIT $most
