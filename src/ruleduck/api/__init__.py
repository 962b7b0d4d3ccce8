"""The public calls, and the handles on runs and stores that they return."""
