{# In: the `lines`; `day`, the SQL for a line's day, or none; $seed; and the `holdout`, as the
   numerator and the denominator of a share.
   Out: a row for each basket, with its items and whether it is held out. Those that are held out
   come last: by day and key, or else by a `lot` that looks random. A basket with no day comes first. #}
{% set key = lines.key | join(", ") %}
{% set numerator, denominator = holdout %}
{% set first_order = "day ASC NULLS FIRST" if day else "lot" %}
{% set n_baskets = "count(*) OVER ()" %}
{% set place = "row_number() OVER (ORDER BY " ~ first_order ~ ", " ~ lines.basket_key | join(", ") ~ ", lot)" %}
WITH whole_baskets AS (
    SELECT
        {{ key }},
        {{ "CAST(segment AS VARCHAR)" if lines.segmented else "''" }} AS segment_name,
        md5(concat_ws(':', $seed, {{ key }})) AS lot,
        min({{ day or "NULL::DATE" }}) AS day,
        {{ "CAST(min(customer) AS VARCHAR)" if lines.settings.customer else "NULL::VARCHAR" }} AS customer,
        list_distinct(list(CAST(item AS VARCHAR))) AS items
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }}
    GROUP BY {{ key }}
)
SELECT
    *,
    {# The share of the baskets that come after this one is compared in whole numbers, to be exact. #}
    ({{ n_baskets }} - {{ place }})::HUGEINT * {{ denominator }} < {{ n_baskets }}::HUGEINT * {{ numerator }} AS is_held_out
FROM whole_baskets
