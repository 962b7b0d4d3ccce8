{# In: $run_id, and the table ruleduck_carts (cart, segment, item). Out: as for recommend. #}
{% set prefix = schema ~ "." %}
{% set run = "FROM " ~ prefix ~ "runs WHERE run_id = $run_id" %}
{% set lines = "FROM ruleduck_carts" %}
{% include "recommending/recommend.sql" %}
