"""The SQLite database: one module for each group of tables."""
