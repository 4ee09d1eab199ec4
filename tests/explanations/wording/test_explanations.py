import axkit


def test_an_explanation_reads_well():
    graph = axkit.Graph(
        [[0, 1], [1, 0]], [[1, 0, 1], [1, 1, 0]], None, ["gene", "net", "the"], None, ["a", "b"]
    )
    model = axkit.SGC([[2, 0], [0, 3], [0, 0]], hops=1, class_names=["Genetic", "Neural"])
    assert axkit.explain(model, graph)[0].describe(detail=True) == (
        "Node a -> Genetic (leads Neural by 0.5)\n"
        "Kept: 2 of 4 pairs (1 feature, 2 nodes); minimal\n"
        '  for:     "gene" x2 +2.00\n'
        "  hop 0: 1 of 1 node, +1.00\n"
        '    a +1.00: "gene" +1.00\n'
        "  hop 1: 1 of 1 node, +1.00\n"
        '    b +1.00: "gene" +1.00\n'
        "Proved (scope input, domain present): holds whichever other features are removed. "
        "Added features or edges are not covered."
    )
