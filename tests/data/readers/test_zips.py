import shutil

import pytest

from axkit import InputError, load_graph
from tests.support.collection_files import TU, write


def test_zip(tmp_path):
    def zipped(files):
        write(tmp_path / "in" / "T" / "raw", files)
        return shutil.make_archive(tmp_path / "T", "zip", tmp_path / "in")

    assert load_graph(zipped(TU)).fingerprint == load_graph(tmp_path / "in" / "T").fingerprint
    with pytest.raises(InputError, match=r"T\.zip.T.raw.T_A\.txt, line 1"):
        load_graph(zipped({"T_A.txt": "x"}))
    with pytest.raises(InputError, match="cannot be unzipped"):
        load_graph(write(tmp_path, {"T.zip": "text"}) / "T.zip")
