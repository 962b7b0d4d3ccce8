{# What has been added to the tables in a `schema` since the first release. #}

{# What a run guessed about its source, so that its job's later runs read it in the same way. #}
ALTER TABLE {{ schema }}.runs ADD COLUMN guessed JSON;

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
   is too rare for rules has no `count`. `categories` has its groups, the broadest first. #}
CREATE TABLE {{ schema }}.stored_offer_items (
    run_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    segment_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    categories VARCHAR[],
    may_be_offered BOOLEAN NOT NULL,
    count BIGINT,
    weighted_count DOUBLE
);

{# The weighted rules that complete a cart. Each has one item on either side. #}
CREATE TABLE {{ schema }}.stored_offer_rules (
    run_id INTEGER NOT NULL,
    antecedent_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    weight FLOAT NOT NULL,
    count BIGINT NOT NULL
);

{# The slots of each item's page. One that was filled from a `category` has no `count`. #}
CREATE TABLE {{ schema }}.stored_offer_pages (
    run_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    offer_id INTEGER NOT NULL,
    score DOUBLE NOT NULL,
    count BIGINT,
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
