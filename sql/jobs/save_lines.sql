{# In: the lines. Writes what a recount needs of them to the file $path. #}
COPY (
    SELECT
        {{ "CAST(segment AS VARCHAR)" if lines.segmented else "''" }} AS segment,
        {{ lines.basket_key[0] if lines.basket_key | length == 1 else "struct_pack(" ~ lines.basket_key | join(", ") ~ ")" }} AS basket,
        CAST(item AS VARCHAR) AS item
    FROM {{ lines.sql }}
    WHERE item IS NOT NULL AND {{ lines.has_key }}
) TO $path (FORMAT parquet)
