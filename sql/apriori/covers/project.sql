{# In: a slice of the baskets, and some `heads` with what is known of their partners.
   Out: the baskets of each head that may hold two of its partners, each with a position.

   Common partners are bits of masks. If the heads have rare partners too, those are a list,
   thinned by a 64-bit signature. Baskets with the same partners are merged: n of them take one
   position at each scale where n has a binary 1.

   Baskets with many partners come first. Large itemsets are mostly in those, so their covers
   have few blocks that are not empty.

   On a cluster, a head's baskets are shared out among `n_tasks`, each with a range of positions. #}
{% from "apriori/baskets/once_per_item.sql" import once_per_item %}
{% from "apriori/covers/baskets_in.sql" import baskets_in %}
{% set masks %}{% for mask in range(n_masks) %}mask_{{ mask }}, {% endfor %}{% endset %}
{% set n_partners %}
    {{ spell.size("rare") if has_rare else 0 }}
    {%- for mask in range(n_masks) %} + CAST(bit_count(mask_{{ mask }}) AS INTEGER){% endfor %}
{% endset %}
{% set baskets %}(SELECT * FROM {{ baskets_in(rows, scratch, spell) }}){% endset %}
{% set task = "head + pmod(hash(" ~ masks ~ ("rare" if has_rare else "0") ~ "), n_tasks)" %}
WITH seen AS (
    SELECT *
    FROM (
        SELECT
            {% for mask in range(n_masks) %}
            mask_{{ mask }} & partners_{{ mask }} AS mask_{{ mask }},
            {% endfor %}
            {% if has_rare %}
            {{ spell.where_each(
                spell.after("items", "head"), "code",
                "code <= last_rare AND (signature >> (code & 63)) & 1 = 1"
            ) }} AS rare,
            {% endif %}
            head{{ ", n_tasks" if spell.is_distributed }}
        FROM (
            {{ once_per_item(baskets, masks, heads_per_task, spell) | indent(12) }}
        )
        JOIN heads ON head = item
        WHERE item BETWEEN {{ first }} AND {{ last }}
    )
    WHERE {{ n_partners | trim }} >= 2
)
SELECT
    {{ masks }}head, {{ "rare, " if has_rare }}
    CAST(scale AS INTEGER) AS scale,
    CAST(position >> 6 AS {{ spell.word_type() }}) AS word,
    {{ spell.bit("position & 63") }} AS position_bit
FROM (
    {% if spell.is_distributed %}
    SELECT *, row_number() OVER (PARTITION BY head, scale, {{ task }} ORDER BY {{ n_partners | trim }} DESC)
        - 1 + (({{ task }}) << 32) AS position
    {% else %}
    SELECT *, row_number() OVER (PARTITION BY head, scale ORDER BY {{ n_partners | trim }} DESC)
        - 1 + {{ rows.start if rows else 0 }} AS position
    {% endif %}
    FROM (
        SELECT *, {{ spell.explode(spell.up_to("CAST(floor(log2(n + 0.5)) AS INTEGER)")) }} AS scale
        FROM (SELECT *, count(*) AS n FROM seen GROUP BY ALL)
    )
    WHERE (n >> scale) & 1 = 1
)
