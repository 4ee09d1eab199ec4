from tests.support.command_cases import SAMPLES


def test_the_commands_write_a_page_and_a_picture(cli, tmp_path):
    inputs = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    assert cli("report", *inputs, "--nodes", "p4", "-o", tmp_path / "page.html")[0] == 0
    assert "ordered grounded rules" in (tmp_path / "page.html").read_text()
    assert "Node p4 → Neural" in (tmp_path / "page.html").read_text()
    assert cli("draw", *inputs, "p4", "-o", tmp_path / "p4.png")[0] == 0
    assert (tmp_path / "p4.png").read_bytes().startswith(b"\x89PNG")


def test_the_commands_take_edges_and_a_budget(cli, tmp_path):
    inputs = SAMPLES / "sgc-v1.npz", SAMPLES / "papers"
    assert cli("report", *inputs, "--domain", "edges", "--budget", 5, "-o", tmp_path / "page.html")[0] == 0
    page = (tmp_path / "page.html").read_text()
    assert all(
        text in page for text in ("domain edges, budget 5", "Change: ", "Then it becomes", "grounded rules")
    )
    status, out, _ = cli("draw", *inputs, "p4", "--domain", "nodes", "--budget", 1, "-o", tmp_path / "p4.svg")
    assert (status, "up to 1 node" in out) == (0, True)
    assert "deletable" in (tmp_path / "p4.svg").read_text()
