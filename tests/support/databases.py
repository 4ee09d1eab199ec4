"""Real databases for tests: CSV files go in as people load them, and a query's rows come out."""

import atexit
import csv
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import duckdb
import pandas
import psycopg
import pytest
from psycopg.sql import SQL, Identifier

_POSTGRES_TYPES = {"i": "bigint", "f": "double precision", "b": "boolean", "M": "timestamp"}


@cache
def postgres():
    """A connection to a throwaway cluster, which listens only on a socket in its own folder."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        pytest.skip("PostgreSQL is not installed")
    folder = tempfile.mkdtemp(prefix="axkit-pg-")  # a socket needs a short path
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    if user:
        shutil.chown(folder, user)

    def control(*arguments):
        command = [found, "-s", "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True)

    atexit.register(shutil.rmtree, folder)
    control("initdb", "-o", "-U test -A trust -E UTF8 --no-locale --no-sync")
    control("start", "-l", f"{folder}/log", "-o", f"-h '' -k {folder} -p 5432 -F")
    atexit.register(control, "stop", "-m", "immediate")
    connection = psycopg.connect(host=folder, port=5432, user="test", dbname="postgres")
    atexit.register(connection.close)
    return connection


def _postgres(query, tables):
    """`tables` has the types by column, and a CSV text, for each name."""
    connection = postgres()
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        for name, (types, text) in tables.items():
            columns = SQL(", ").join(SQL("{} " + kind).format(Identifier(key)) for key, kind in types.items())
            cursor.execute(SQL("CREATE TABLE {} ({})").format(Identifier(name), columns))
            with cursor.copy(SQL("COPY {} FROM STDIN (FORMAT csv, HEADER)").format(Identifier(name))) as copy:
                copy.write(text)
        return cursor.execute(query).fetchall()


def frames_in_sqlite(query, frames):
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, frame in frames.items():
            frame.to_sql(name, connection, index=False)
        return connection.execute(query).fetchall()


def frames_in_duckdb(query, frames):
    with duckdb.connect(config={"threads": 1}) as connection:
        for name, frame in frames.items():
            connection.register(name, frame)
        return connection.execute(query).fetchall()


def frames_in_postgres(query, frames):
    def types(frame):
        return {name: _POSTGRES_TYPES.get(frame[name].dtype.kind, "text") for name in frame}

    return _postgres(query, {name: (types(f), f.to_csv(index=False)) for name, f in frames.items()})


def _frames(files):
    return {file.stem: pandas.read_csv(file, keep_default_na=False, na_values=[""]) for file in files}


def _sqlite_import(query, files):
    """As the shell's .import: all is text, and a gap is ''."""
    frames = {file.stem: pandas.read_csv(file, dtype=str, keep_default_na=False) for file in files}
    return frames_in_sqlite(query, frames)


def _duckdb_read_csv(query, files):
    with duckdb.connect(config={"threads": 1}) as connection:
        for file in files:
            connection.execute(f'CREATE TABLE "{file.stem}" AS FROM read_csv(?)', [str(file)])
        return connection.execute(query).fetchall()


def _postgres_copy(query, files, typed=True):
    """COPY into columns of text, or of the types that a person would declare."""
    tables, usual = {}, {"DOUBLE": "numeric", "VARCHAR": "text"}
    for file in files:
        text = file.read_text(encoding="utf-8")
        types = dict.fromkeys(next(csv.reader([text.partition("\n")[0]])), "text")
        if typed:
            with duckdb.connect() as connection:
                found = connection.read_csv(str(file), date_format="%Y-%m-%d").types
            types = {name: usual.get(str(kind), str(kind)) for name, kind in zip(types, found, strict=True)}
        tables[file.stem] = types, text
    return _postgres(query, tables)


#: Ways to run a query on CSV files.
LOADERS = {
    "SQLite, as text": _sqlite_import,
    "SQLite, through pandas": lambda query, files: frames_in_sqlite(query, _frames(files)),
    "DuckDB, read_csv": _duckdb_read_csv,
    "PostgreSQL, typed": _postgres_copy,
    "PostgreSQL, as text": lambda query, files: _postgres_copy(query, files, typed=False),
}
