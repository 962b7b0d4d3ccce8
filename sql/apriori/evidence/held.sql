{# In and out: as for the macro `holdings`. If the rows are `in_order`, the next depth works on one
   parent's children at a time, and they stay in the processor's cache. #}
{% from "apriori/evidence/holdings.sql" import holdings %}
{{ holdings(scratch, depth, slice, by_lines) }}
{{ "ORDER BY nodes.node" if in_order }}
