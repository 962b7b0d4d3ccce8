{# In: lines, and the one `holder` to take, if not all. Out: a row for each receipt of a holder.
   Sums of hashes compare lines in any order. #}
SELECT
    holder,
    receipt,
    any_value(shop) AS shop,
    any_value(day) AS day,
    basket,
    count(*) AS n_lines,
    count(*) FILTER (WHERE NOT is_earlier) AS n_latest_lines,
    sum(line) AS lines,
    sum(item) AS items,
    min(id) AS first_id,
    max(id) AS last_id,
    min(moment) AS first_moment,
    max(moment) AS last_moment
FROM {{ lines }}
{% if holder is not none %}
WHERE holder = {{ holder }}
{% endif %}
{# A receipt has one basket. But DuckDB can spill the text of a group, and not of an aggregate. #}
GROUP BY holder, receipt, basket
