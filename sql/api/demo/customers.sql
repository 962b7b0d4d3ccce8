{# In: the demo's sales. Creates its table of customers, who take the types of $households in turn. #}
CREATE TABLE customers AS
SELECT DISTINCT customer, $households[(CAST(customer[2:] AS INTEGER) - 1) % len($households) + 1] AS household
FROM sales
ORDER BY customer
