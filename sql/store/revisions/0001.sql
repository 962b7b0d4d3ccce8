{# The tables of the first release, in a `schema`. Stores were made from this text, so its
   statements must never change: a later revision alters what they made.

   Itemsets and rules are stored as integers; the views add names and measures. Their tables have no
   keys, as DuckDB's indexes would cost more than writing the rows, and each column names its
   compression, which spares DuckDB trying them all. #}
CREATE TABLE {{ schema }}.runs (
    run_id INTEGER PRIMARY KEY,
    job VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,
    finished_at TIMESTAMP,
    as_of DATE,
    source VARCHAR,
    settings JSON NOT NULL,
    n_rows BIGINT,
    n_skipped_rows BIGINT,
    n_baskets BIGINT,
    n_empty_baskets BIGINT,
    min_count BIGINT,
    n_itemsets BIGINT,
    n_rules BIGINT,
    notices VARCHAR[],
    error VARCHAR,
    window_start DATE,
    chosen VARCHAR[],
    fingerprint VARCHAR,
    same_as INTEGER
);

CREATE TABLE {{ schema }}.levels (
    run_id INTEGER NOT NULL,
    size INTEGER NOT NULL,
    candidates BIGINT NOT NULL,
    frequent BIGINT NOT NULL,
    seconds DOUBLE NOT NULL,
    sql VARCHAR NOT NULL
);

CREATE TABLE {{ schema }}.segments (
    run_id INTEGER NOT NULL,
    segment_id INTEGER NOT NULL,
    segment VARCHAR,
    n_baskets BIGINT NOT NULL,
    min_count BIGINT NOT NULL,
    n_items BIGINT NOT NULL,
    is_too_small BOOLEAN NOT NULL
);

CREATE TABLE {{ schema }}.left_out (
    run_id INTEGER NOT NULL,
    reason VARCHAR NOT NULL,
    n_rows BIGINT NOT NULL,
    n_baskets BIGINT NOT NULL,
    n_changed_baskets BIGINT NOT NULL
);

CREATE TABLE {{ schema }}.days (
    run_id INTEGER NOT NULL,
    day DATE NOT NULL,
    n_baskets BIGINT NOT NULL
);

CREATE TABLE {{ schema }}.item_counts (
    run_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    count BIGINT NOT NULL,
    first_day DATE,
    last_day DATE
);

{# The counts, in this run's baskets, of itemsets that earlier rules had and this run lacks. #}
CREATE TABLE {{ schema }}.stored_recounts (
    run_id INTEGER NOT NULL,
    segment VARCHAR,
    items VARCHAR[] NOT NULL,
    count BIGINT NOT NULL
);

{# The files that `ruleduck export` may replace. They outlive their runs, so there is no `run_id`. #}
CREATE TABLE {{ schema }}.exports (
    job VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    content VARCHAR NOT NULL,
    exported_at TIMESTAMP NOT NULL
);

{# What `ruleduck load` last put into a table from each source. #}
CREATE TABLE {{ schema }}.loads (
    table_name VARCHAR NOT NULL,
    source_file VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    n_rows BIGINT NOT NULL,
    loaded_at TIMESTAMP NOT NULL
);

{# Shared by all runs. Ids count up from 1 without gaps, as the views index a list by them. #}
CREATE TABLE {{ schema }}.stored_items (
    item_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    label VARCHAR NOT NULL
);

{# An itemset that is not kept is here only as a single item, or as the side of a rule. #}
CREATE TABLE {{ schema }}.stored_itemsets (
    run_id INTEGER NOT NULL USING COMPRESSION uncompressed,
    itemset_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    segment_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    item_ids INTEGER[] NOT NULL USING COMPRESSION bitpacking,
    count BIGINT NOT NULL USING COMPRESSION bitpacking,
    is_closed BOOLEAN USING COMPRESSION uncompressed,
    is_maximal BOOLEAN USING COMPRESSION uncompressed,
    is_generator BOOLEAN NOT NULL USING COMPRESSION uncompressed,
    is_kept BOOLEAN NOT NULL USING COMPRESSION uncompressed
);

CREATE TABLE {{ schema }}.stored_rules (
    run_id INTEGER NOT NULL USING COMPRESSION uncompressed,
    itemset_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    antecedent_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    consequent_id INTEGER NOT NULL USING COMPRESSION bitpacking,
    best_general_confidence DOUBLE NOT NULL USING COMPRESSION rle
);

{# For the itemsets of rules, in runs that asked for any of it. #}
CREATE TABLE {{ schema }}.stored_evidence (
    run_id INTEGER NOT NULL,
    itemset_id INTEGER NOT NULL,
    revenue DOUBLE,
    customers BIGINT,
    top_customer_count BIGINT,
    anonymous_count BIGINT,
    expected_count DOUBLE
);

{# The groups that items were in, for a run with a hierarchy. #}
CREATE TABLE {{ schema }}.stored_ancestors (
    run_id INTEGER NOT NULL,
    item VARCHAR NOT NULL,
    ancestor VARCHAR NOT NULL
);

{# Models and subgroups. #}
CREATE TABLE {{ schema }}.stored_models (
    run_id INTEGER NOT NULL,
    model VARCHAR NOT NULL,
    task VARCHAR NOT NULL,
    target VARCHAR,
    target_kind VARCHAR,
    classes VARCHAR[] NOT NULL,
    class_counts BIGINT[] NOT NULL,
    training_score DOUBLE,
    training_baseline DOUBLE,
    folds INTEGER,
    cv_score DOUBLE,
    cv_baseline DOUBLE,
    text VARCHAR NOT NULL,
    sql VARCHAR NOT NULL
);

CREATE TABLE {{ schema }}.stored_model_rules (
    run_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    rule VARCHAR NOT NULL,
    description VARCHAR NOT NULL,
    prediction VARCHAR NOT NULL,
    count BIGINT NOT NULL,
    class_counts BIGINT[] NOT NULL,
    first_counts BIGINT[] NOT NULL,
    mean DOUBLE,
    value DOUBLE,
    rmse DOUBLE,
    sql VARCHAR NOT NULL
);

{# Of rules and subgroups alike. A subgroup's position is its rank. #}
CREATE TABLE {{ schema }}.stored_conditions (
    run_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    place INTEGER NOT NULL,
    column_name VARCHAR NOT NULL,
    column_kind VARCHAR NOT NULL,
    operator VARCHAR NOT NULL,
    operands VARCHAR[] NOT NULL,
    or_missing BOOLEAN NOT NULL,
    description VARCHAR NOT NULL
);

CREATE TABLE {{ schema }}.stored_terms (
    run_id INTEGER NOT NULL,
    place INTEGER NOT NULL,
    column_name VARCHAR NOT NULL,
    column_kind VARCHAR NOT NULL,
    slope DOUBLE NOT NULL,
    low DOUBLE NOT NULL,
    high DOUBLE NOT NULL,
    fill DOUBLE NOT NULL
);

CREATE TABLE {{ schema }}.stored_searches (
    run_id INTEGER NOT NULL,
    target VARCHAR NOT NULL,
    positive VARCHAR,
    quality_function VARCHAR NOT NULL,
    g DOUBLE,
    search VARCHAR NOT NULL,
    total_count BIGINT NOT NULL,
    total_positives BIGINT,
    total_mean DOUBLE NOT NULL,
    n_descriptions DOUBLE NOT NULL
);

CREATE TABLE {{ schema }}.stored_subgroups (
    run_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    description VARCHAR NOT NULL,
    count BIGINT NOT NULL,
    tp BIGINT,
    fp BIGINT,
    mean DOUBLE NOT NULL,
    quality DOUBLE NOT NULL,
    score DOUBLE NOT NULL,
    unexpectedness DOUBLE,
    p_value DOUBLE NOT NULL,
    sql VARCHAR NOT NULL
);
