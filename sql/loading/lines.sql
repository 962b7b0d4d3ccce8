{# In: rows with a ruleduck_id, the expressions of their `key`, and `ruleduck_holders`.
   Out: a line for each row, with just what is compared. A `day` is that of one store, and a
   `receipt` is that of one day.

   Without a date, a source's earlier rows may share receipt numbers with its latest ones. So they
   are another holder, whose number is the negative of the source's. #}
SELECT
    id,
    {{ "holder" if key.is_dated else "if(is_earlier, -holder, holder)" }} AS holder,
    is_earlier,
    shop,
    hash(shop, date) AS day,
    {% if key.is_keyed %}
    {# A line with no basket is a receipt by itself. #}
    hash(shop, date, basket, if(has_basket, 0, line)) AS receipt,
    {% else %}
    hash(shop, date, moment) AS receipt,
    {% endif %}
    moment,
    basket,
    hash(line) AS line,
    hash(item) AS item
FROM (
    SELECT
        ruleduck_id AS id,
        holders.ruleduck_holder AS holder,
        ruleduck_id < holders.ruleduck_first_id AS is_earlier,
        {{ key.shop }} AS shop,
        {{ key.date }} AS date,
        coalesce({{ key.moment }}, TIMESTAMP '1970-01-01') AS moment,
        {{ key.basket }} AS basket,
        {{ key.has_basket }} AS has_basket,
        {{ key.line }} AS line,
        {{ key.item }} AS item
    FROM {{ rows }}
    JOIN ruleduck_holders AS holders USING (source_file)
)
