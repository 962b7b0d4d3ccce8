{# In: the generated lines, as numbers. Creates the demo's table, a row per product on an invoice. #}
CREATE TABLE sales AS
SELECT
    100001 + basket AS invoice,
    CAST($first_day AS DATE) + day AS date,
    $stores[store + 1] AS store,
    printf('C%04d', customer + 1) AS customer,
    product,
    category,
    CAST(quantity AS INTEGER) AS quantity,
    CAST(price AS DECIMAL(6, 2)) AS price
FROM lines
ORDER BY invoice, product
