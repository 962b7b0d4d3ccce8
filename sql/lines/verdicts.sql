{# In: the catalog, and the items to $include and $exclude.
   Out: a row per spelling, with the item that it counts as, and any reason to leave it out. #}
SELECT
    spelling,
    item,
    CASE
        WHEN item IS NULL THEN NULL
        {% if "exclude" in chosen %}
        WHEN item IN (SELECT unnest($exclude::VARCHAR[])) THEN 'excluded'
        {% endif %}
        {% if "include" in chosen %}
        WHEN item NOT IN (SELECT unnest($include::VARCHAR[])) THEN 'not_included'
        {% endif %}
    END::VARCHAR AS left_out
FROM {{ catalog }}
