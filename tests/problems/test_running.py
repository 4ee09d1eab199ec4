import axkit
from axkit.explanations.files import archives


def test_a_large_file_is_read_part_by_part(case, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_READ_WHOLE", 0)
    found = axkit.explain(*case, domain="boolean", output=tmp_path / "found")
    expected = axkit.explain(*case, domain="boolean")
    assert [each.pairs.tolist() for each in found] == [each.pairs.tolist() for each in expected]
    assert all(axkit.verify_all(*case, found))
