{# In: $run_id; the table `ruleduck_carts`, with the columns cart, segment and item; and the `top`
   and `mask_bits` of recommend.sql. Out: a row for each cart and item to offer. #}
{% from "recommending/recommend.sql" import recommend %}
{{ recommend(
    schema ~ ".",
    run="FROM " ~ schema ~ ".runs WHERE run_id = $run_id",
    lines="FROM ruleduck_carts",
    top=top,
    mask_bits=mask_bits
) }}
