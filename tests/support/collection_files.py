TU = {
    "T_A.txt": "1, 2\n2, 1\n2, 3\n",
    "T_graph_indicator.txt": "1\n1\n1\n3\n",
    "T_graph_labels.txt": "-1\n1\n1\n",
    "T_node_labels.txt": "0\n1\n0\n1\n",
    "T_node_attributes.txt": "0.5\n1.5\n2.5\n3.5\n",
    "README.txt": "Node labels:\n\n  0  C\n  1  N\n  2  Cl\n\nEdge labels:\n\n  0  single\n",
}


def write(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
