"""The SQL templates, packaged as `ruleduck.sql`."""
