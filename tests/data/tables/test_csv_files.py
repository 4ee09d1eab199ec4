import csv
import io
import random

import pytest

from axkit.data.tables.csv_files import read_table, write_table


def test_written_text_stays_text(tmp_path):
    cells = ["=1+1", "-1", "'@a", 'x;"y"\nz']
    write_table(tmp_path / "t.csv", ["a"], [[cell] for cell in cells])
    assert (tmp_path / "t.csv").read_text().startswith("a\n'=1+1\n-1\n")
    assert [row[0] for _, row in read_table(tmp_path / "t.csv", ["a"])] == cells


@pytest.mark.parametrize("block", [48, 1000])
def test_rows_and_lines_match_the_csv_module(tmp_path, monkeypatch, block):
    monkeypatch.setattr("axkit.data.tables.csv_files._BLOCK", block)
    rng = random.Random(block)
    for _ in range(100):
        cells = ["x", "yz", " 7 ", ""] * 8 + ['"p,\nq"', ' "r,s"', '5" disk']
        rows = [",".join(rng.choices(cells, k=rng.choice([0, 1, 2] + [3] * 9))) for _ in range(8)]
        text = "".join(rng.choice(["\n", "\r\n", "\r"]) + row for row in rows)
        (tmp_path / "t.csv").write_bytes(f"a,b,c{text}".encode())
        reader, expected, line = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True), [], 1
        for row in reader:
            if any(row := [cell.strip() for cell in row]):
                expected.append((line, (*row, "", "")[:3]))
            line = reader.line_num + 1
        assert list(read_table(tmp_path / "t.csv", ["a", "b", "c"])) == expected
