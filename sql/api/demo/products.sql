{# In: the demo's sales. Creates its table of products. #}
CREATE TABLE products AS SELECT DISTINCT product, category, price FROM sales ORDER BY product
