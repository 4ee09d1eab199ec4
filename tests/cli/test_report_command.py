from tests.support.command_cases import SAMPLES


def test_the_commands_write_a_page_and_a_picture(cli, tmp_path):
    inputs = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    assert cli("report", *inputs, "--nodes", "p4", "-o", tmp_path / "page.html")[0] == 0
    assert "ordered grounded rules" in (tmp_path / "page.html").read_text()
    assert "Node p4 → Neural" in (tmp_path / "page.html").read_text()
    assert cli("draw", *inputs, "p4", "-o", tmp_path / "p4.png")[0] == 0
    assert (tmp_path / "p4.png").read_bytes().startswith(b"\x89PNG")
