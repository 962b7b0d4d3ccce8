{# In: the baskets, and some `heads` with what is known of their partners.
   Out: the baskets of each head that may hold two of its partners, merged and placed as
   `apriori/layouts.py` describes.

   Common partners are bits of masks. Rare ones are a list, thinned by a signature of 64 bits.
   A head's baskets are shared out among `n_tasks`, each with a range of positions. #}
{% from "apriori/lists/on_cluster/once_per_item.sql" import once_per_item, tail %}
{% set masks %}{% for mask in range(n_masks) %}mask_{{ mask }}, {% endfor %}{% endset %}
{% set n_partners %}
    {{- "size(rare)" if has_rare else 0 }}{% for mask in range(n_masks) %} + bit_count(mask_{{ mask }}){% endfor %}
{% endset %}
{% set task = "head + pmod(hash(" ~ masks ~ ("rare" if has_rare else "0") ~ "), n_tasks)" %}
WITH seen AS (
    SELECT
        {% for mask in range(n_masks) %}
        mask_{{ mask }} & partners_{{ mask }} AS mask_{{ mask }},
        {% endfor %}
        {% if has_rare %}
        filter({{ tail() }}, code -> code <= last_rare AND (signature >> (code & 63)) & 1 = 1) AS rare,
        {% endif %}
        head,
        n_tasks
    FROM (
        {{ once_per_item(scratch ~ "." ~ table, masks, heads_per_task) | indent(8) }}
    )
    JOIN heads ON head = item
    WHERE item BETWEEN {{ first }} AND {{ last }}
),
merged AS (
    SELECT *, count(*) AS n FROM seen WHERE {{ n_partners | trim }} >= 2 GROUP BY ALL
)
SELECT
    {{ masks }}head, {{ "rare, " if has_rare }}scale,
    row_number() OVER (PARTITION BY head, scale, {{ task }} ORDER BY {{ n_partners | trim }} DESC)
        - 1 + (({{ task }}) << 32) AS position
FROM (SELECT *, explode(sequence(0, CAST(floor(log2(n + 0.5)) AS INTEGER))) AS scale FROM merged)
WHERE (n >> scale) & 1 = 1
