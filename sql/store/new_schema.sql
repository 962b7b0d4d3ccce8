{# Makes a `schema`, with the table in which Alembic will find that it is of this `revision`. #}
CREATE SCHEMA IF NOT EXISTS {{ schema }};
CREATE TABLE {{ schema }}.alembic_version (version_num VARCHAR NOT NULL PRIMARY KEY);
INSERT INTO {{ schema }}.alembic_version VALUES ('{{ revision }}');
