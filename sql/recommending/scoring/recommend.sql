{# What to offer for each cart. Python, the command line and the store's macros all run this.

   In: `run`, a query for one row of `runs`; `lines`, one for the columns cart, segment, item and
   customer, where a NULL item makes an empty cart; and the SQL for `top`, for the list
   `never_offer` and for the flag `no_filler`. The stored tables' schema is `prefix`.
   Out: up to `top` rows for each cart. An item that the cart holds is never offered.

   Each stage is a file in this folder:
   1. `run_items` lists the run's items, and those of them that may be offered.
   2. `held_items` finds the carts' items among them.
   3. `by_weights` ranks offers for a run of `offers`, and `by_mined_rules` for one of `mine`.
      A caller that knows which it has gives just that one of the `kinds`. #}
{% from "recommending/scoring/by_mined_rules.sql" import by_mined_rules %}
{% from "recommending/scoring/by_weights.sql" import by_weights %}
{% from "recommending/scoring/held_items.sql" import held_items %}
{% from "recommending/scoring/run_items.sql" import run_items %}
{% import "store/macros/runs.sql" as runs %}

{% macro recommend(prefix, run, lines, top, never_offer, no_filler, kinds=["offers", "mine"], mask_bits=63) -%}
WITH
    chosen_run AS MATERIALIZED (
        SELECT run_id, kind, settings, {{ runs.has_setting("ignore_case") }} AS ignores_case FROM ({{ run }})
    ),
    {{ run_items(prefix, never_offer, kinds) }},
    {{ held_items(prefix, lines, top) }}
    {{- "," ~ by_weights(prefix, top, no_filler) if "offers" in kinds }}
    {{- "," ~ by_mined_rules(prefix, top, no_filler, mask_bits) if "mine" in kinds }}
SELECT cart, rank::INTEGER AS rank, item, label, reason, rule, confidence, lift, count, rule_id, score
FROM (
    {% for kind in kinds %}
    {{ "UNION ALL BY NAME" if not loop.first }}
    FROM {{ "ranked_by_weights" if kind == "offers" else "ranked_by_mined_rules" }}
    {% endfor %}
)
JOIN numbered_carts USING (cart_id)
JOIN (SELECT segment_id, item_id, item, label FROM offerable) USING (segment_id, item_id)
ORDER BY cart ASC, rank ASC
{%- endmacro %}
