{# What has been added to the tables in a `schema` since the first release. #}

{# What a run guessed about its source, so that its job's later runs read it in the same way. #}
ALTER TABLE {{ schema }}.runs ADD COLUMN guessed JSON;
{# The type that a mining run's items had in its source, unless they were text. #}
ALTER TABLE {{ schema }}.runs ADD COLUMN item_type VARCHAR;

{# `Record`, in ruleduck.loading, describes these columns. #}
ALTER TABLE {{ schema }}.loads ADD COLUMN n_latest_rows BIGINT;
ALTER TABLE {{ schema }}.loads ADD COLUMN n_read_rows BIGINT;
ALTER TABLE {{ schema }}.loads ADD COLUMN relative_name VARCHAR;
ALTER TABLE {{ schema }}.loads ADD COLUMN content_digest VARCHAR;
ALTER TABLE {{ schema }}.loads ADD COLUMN earlier_digests VARCHAR[];
ALTER TABLE {{ schema }}.loads ADD COLUMN ends_with_newline BOOLEAN;

{# How loaded files wrote the fractions and dates of a column, which later files must agree with. #}
CREATE TABLE {{ schema }}.load_spellings (
    table_name VARCHAR NOT NULL,
    column_name VARCHAR NOT NULL,
    spelling VARCHAR NOT NULL
);

{# The items of a run of `offers`, which numbers them itself, and anew in each segment. One that
   is too rare for rules has no `count`. `categories` has its groups, the broadest first, and
   `base_rate` is the weight of its rule with no antecedent. #}
CREATE TABLE {{ schema }}.stored_offer_items (
    run_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    segment_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    categories VARCHAR[],
    may_be_offered BOOLEAN NOT NULL,
    count BIGINT,
    weighted_count DOUBLE,
    base_rate DOUBLE NOT NULL
);

{# The weighted rules that complete a cart. Each has one item on either side. #}
CREATE TABLE {{ schema }}.stored_offer_rules (
    run_id INTEGER NOT NULL,
    antecedent_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    weight FLOAT NOT NULL,
    count BIGINT NOT NULL
);

{# The slots of each item's page. One that was filled from a `category` has no `count`.
   An offer goes by its name, so that no view joins the items twice: see tests/db/test_quirks.py. #}
CREATE TABLE {{ schema }}.stored_offer_pages (
    run_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    offer VARCHAR NOT NULL,
    offer_label VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    count BIGINT,
    reason VARCHAR NOT NULL,
    category VARCHAR
);

{# The weighted `share` of a customer's baskets that held an item. This is personal data: it is
   kept only if --customer was given, and no view, export or report shows it. #}
CREATE TABLE {{ schema }}.stored_histories (
    run_id INTEGER NOT NULL,
    customer VARCHAR NOT NULL,
    item_id INTEGER NOT NULL,
    share FLOAT NOT NULL
);

{# The list of each item's substitutes. Its `covered_customers` bought one or more of those too. #}
CREATE TABLE {{ schema }}.stored_substitutes (
    run_id INTEGER NOT NULL,
    segment_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    customers BIGINT NOT NULL,
    covered_customers BIGINT NOT NULL,
    rank INTEGER NOT NULL,
    substitute VARCHAR NOT NULL,
    substitute_label VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    shared_customers BIGINT NOT NULL,
    expected_customers DOUBLE NOT NULL,
    together BIGINT NOT NULL,
    expected_together DOUBLE NOT NULL
);

{# The rules that were tested. `z` allows for customers who come again, and `z_of_baskets` does not.
   Any other rule is not significant, and is expected as often as its best general rule says. #}
CREATE TABLE {{ schema }}.stored_verdicts (
    run_id INTEGER NOT NULL USING COMPRESSION uncompressed,
    itemset_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    consequent_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    expected_count DOUBLE NOT NULL USING COMPRESSION uncompressed,
    z DOUBLE NOT NULL USING COMPRESSION uncompressed,
    z_of_baskets DOUBLE NOT NULL USING COMPRESSION uncompressed
);

{# The first release kept no basket sizes, so its rules are tested here as if all baskets had one.
   A longer rule is weighed against its best general rule, and a pair against any count that
   --adjust-for-size expected. The table is that of ruleduck.apriori.evidence.g_test. #}
{% macro deviance(expected, excess) -%}
CASE WHEN {{ expected }} > 0 AND {{ expected }} + {{ excess }} > 0
    THEN ({{ expected }} + {{ excess }}) * ln(({{ expected }} + {{ excess }}) / {{ expected }}) ELSE 0 END
{%- endmacro %}
INSERT INTO {{ schema }}.stored_verdicts
SELECT run_id, itemset_id, consequent_id, expected_count, z, z
FROM (
    SELECT
        *,
        count - bar AS excess,
        antecedent_count - bar AS left_alone,
        general_count - bar AS right_alone,
        left_alone * right_alone / bar AS neither,
        sign(excess) * sqrt(2 * greatest(
            {{ deviance("bar", "excess") }} + {{ deviance("neither", "excess") }}
            + {{ deviance("left_alone", "-excess") }} + {{ deviance("right_alone", "-excess") }},
            0
        )) AS z
    FROM (
        SELECT
            rule.*,
            whole.count,
            antecedent.count AS antecedent_count,
            n_baskets * best_general_confidence AS general_count,
            evidence.expected_count IS NOT NULL AS was_adjusted,
            coalesce(evidence.expected_count, antecedent.count * best_general_confidence) AS expected_count,
            greatest(evidence.expected_count, antecedent.count * best_general_confidence) AS bar
        FROM {{ schema }}.stored_rules AS rule
        LEFT JOIN {{ schema }}.stored_itemsets AS whole USING (run_id, itemset_id)
        LEFT JOIN {{ schema }}.stored_evidence AS evidence USING (run_id, itemset_id)
        LEFT JOIN {{ schema }}.segments USING (run_id, segment_id)
        LEFT JOIN {{ schema }}.stored_itemsets AS antecedent
            ON antecedent.run_id = rule.run_id AND antecedent.itemset_id = rule.antecedent_id
    )
)
WHERE was_adjusted OR z > 2;

{# How many of an itemset's baskets the buyer of one of them has bought, on average. #}
ALTER TABLE {{ schema }}.stored_evidence ADD COLUMN repeats DOUBLE;
ALTER TABLE {{ schema }}.stored_evidence DROP COLUMN expected_count;
ALTER TABLE {{ schema }}.stored_evidence ADD COLUMN basket_revenue DOUBLE;

{# What each side of a rule earned in the baskets that hold both. #}
CREATE TABLE {{ schema }}.stored_side_revenues (
    run_id INTEGER NOT NULL USING COMPRESSION uncompressed,
    itemset_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    consequent_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    antecedent_revenue DOUBLE NOT NULL USING COMPRESSION uncompressed,
    consequent_revenue DOUBLE NOT NULL USING COMPRESSION uncompressed
);

{# The items and the rules of two items that are stronger in their segment than in the others, by
   more than chance would make of so many baskets. `z` and the verdict allow for customers too.
   An item's `antecedent_id` is -1, which stands for all the baskets. #}
CREATE TABLE {{ schema }}.stored_differences (
    run_id INTEGER NOT NULL,
    itemset_id INTEGER NOT NULL,
    antecedent_id INTEGER NOT NULL,
    consequent_id INTEGER NOT NULL,
    count_elsewhere BIGINT NOT NULL,
    antecedent_count_elsewhere BIGINT NOT NULL,
    expected_count DOUBLE NOT NULL,
    z DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);

{# The items that are no products, but a value of the --context of this `name`. #}
CREATE TABLE {{ schema }}.stored_context_items (
    run_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    item VARCHAR NOT NULL
);

{# The columns of --products, or the levels of --hierarchy. Those that group items have a `level`,
   which is 1 for the broadest. #}
CREATE TABLE {{ schema }}.stored_item_columns (
    run_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    type VARCHAR NOT NULL,
    level INTEGER
);

{# What a run's items have in those columns, as text. #}
CREATE TABLE {{ schema }}.stored_item_values (
    run_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    value VARCHAR NOT NULL
);
