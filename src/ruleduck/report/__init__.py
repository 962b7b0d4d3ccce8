"""The HTML report, and its plots for Python."""
