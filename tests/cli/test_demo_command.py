def test_the_demo_proves_refutes_and_writes_rules(cli, tmp_path):
    status, out, err = cli("demo", "-o", tmp_path)
    assert (status, "warning" in (out + err).lower()) == (0, False)
    assert all(
        text in out
        for text in (
            "0 refuted",
            "NOT sufficient",
            "other edges are deleted",
            "on AXp predicates",
            "read on raw data",
        )
    )
    assert {path.name for path in tmp_path.iterdir()} == {
        "data",
        "model.npz",
        "explanations.npz",
        "axsgc.dnf",
        "rules.dnf",
    }
