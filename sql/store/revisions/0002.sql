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
