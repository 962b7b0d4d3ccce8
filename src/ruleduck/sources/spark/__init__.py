"""The sources that Spark reads by itself: its tables and frames, and Parquet."""
