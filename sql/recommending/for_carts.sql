{# In: $run_id and its `kind`; the table `ruleduck_carts`, with the columns cart, segment, item and
   customer; and $never_offer, `top`, `no_filler` and `mask_bits`, as in scoring/recommend.sql.
   Out: a row for each cart and item to offer. #}
{% from "recommending/scoring/recommend.sql" import recommend %}
{{ recommend(
    schema ~ ".",
    run="FROM " ~ schema ~ ".runs WHERE run_id = $run_id",
    lines="FROM ruleduck_carts",
    top=top,
    never_offer="$never_offer",
    no_filler="true" if no_filler else "false",
    kinds=[kind],
    mask_bits=mask_bits
) }}
