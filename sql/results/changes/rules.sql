{# In: $run_id, $earlier_run_id, the $most rows or NULL, and a `section`.
   Out: some of the rows that `rule_comparisons` has, those that matter most first. The section
   "moved" has the rules that rose or fell, and after them those that only followed their consequent, and
   "crossings" those that are new or dropped. "collapsed" has only the surest crossing of
   each itemset, with the `n_rules` that it stands for. #}
{% from "store/macros/comparisons.sql" import compared_rules %}
{% set comparison = compared_rules(
    schema ~ ".",
    pairs="SELECT $run_id::INTEGER AS run_id, $earlier_run_id::INTEGER AS earlier_run_id",
    among="WHERE run_id IN ($run_id, $earlier_run_id)",
    with_kept=section == "moved"
) %}
{% set best_confidence = "greatest(confidence, earlier_confidence)" %}
{% if section == "moved" %}
FROM ({{ comparison }})
WHERE moved_by IS NOT NULL
ORDER BY
    shift IS NULL ASC,
    CASE moved_by WHEN 'rule' THEN abs(z) ELSE abs(consequent_support - earlier_consequent_support) END DESC,
    greatest(count, earlier_count) DESC, segment ASC, rule_id ASC

{% else %}
WITH crossings AS ({{ comparison }})
FROM crossings
{% if section == "collapsed" %}
{# A window over all of a rule's columns would take longer than the comparison. #}
JOIN (
    SELECT segment AS leading_segment, min((holds IS NOT true, -{{ best_confidence }}, rule_id))[3] AS leading_id, count(*) AS n_rules
    FROM crossings
    GROUP BY segment, items, change, crossed, setting
) ON rule_id = leading_id AND segment IS NOT DISTINCT FROM leading_segment
SELECT * EXCLUDE (leading_segment, leading_id)
{% endif %}
ORDER BY
    holds DESC NULLS LAST, abs(count - earlier_count) DESC NULLS LAST, greatest(count, earlier_count) DESC, segment ASC,
    {{ best_confidence }} DESC, rule_id ASC
{% endif %}
LIMIT $most
