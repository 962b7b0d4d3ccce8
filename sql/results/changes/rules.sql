{# In: $run_id, $earlier_run_id, the $most rows or NULL, and a `section`.
   Out: some rows of `rule_comparisons`, those that matter most first. The section "shifts" has the
   rules that rose or fell, "followers" those that only moved with their consequent's sales, and
   "crossings" those that are new or dropped. "collapsed" has only the
   most confident crossing of each itemset, with the `n_rules` that it stands for. #}
{% set comparison = schema ~ ".rule_comparisons WHERE run_id = $run_id AND earlier_run_id = $earlier_run_id" %}
{% set most_confident = "greatest(confidence, earlier_confidence) DESC, rule_id ASC" %}
{% set most_moved = "abs(count - earlier_count) DESC NULLS LAST, greatest(count, earlier_count) DESC, segment ASC" %}
{% if section == "shifts" %}
SELECT *
FROM {{ comparison }} AND shift IS NOT NULL
ORDER BY abs(z) DESC, segment ASC, rule_id ASC

{% elif section == "followers" %}
SELECT *
FROM {{ comparison }} AND moved_by = 'consequent'
ORDER BY abs(consequent_support - earlier_consequent_support) DESC, greatest(count, earlier_count) DESC, segment ASC, rule_id ASC

{% elif section == "collapsed" %}
{% set same_crossing = "PARTITION BY segment, items, change, crossed, setting" %}
SELECT *, count(*) OVER ({{ same_crossing }}) AS n_rules
FROM {{ comparison }} AND change != 'kept'
QUALIFY row_number() OVER ({{ same_crossing }} ORDER BY {{ most_confident }}) = 1
ORDER BY {{ most_moved }}, {{ most_confident }}

{% else %}
SELECT *
FROM {{ comparison }} AND change != 'kept'
ORDER BY {{ most_moved }}, {{ most_confident }}
{% endif %}
LIMIT $most
