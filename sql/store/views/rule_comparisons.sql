{# How the rules of any run differ from those of any other. Choose run_id and earlier_run_id. #}
{% set good = "(SELECT run_id FROM runs WHERE status = 'succeeded' AND kind = 'mine')" %}
{% set pairs = "SELECT one.run_id, other.run_id AS earlier_run_id FROM " ~ good ~ " AS one CROSS JOIN " ~ good ~ " AS other" %}
{% set among = "" %}
{% include "store/views/compared_rules.sql" %}
