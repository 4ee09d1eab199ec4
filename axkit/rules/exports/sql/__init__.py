"""Rules as one SQL query, written in what SQLite, DuckDB and PostgreSQL share, and translated for others."""
