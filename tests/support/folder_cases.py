from axkit import load_graph

NODES = "id,label,a,b\n007,x,0.5,1\nNA,y,2,0\n"


EDGES = "source,target\n007,NA\nNA,007\n"


def load(folder, nodes=NODES, edges=EDGES):
    (folder / "nodes.csv").write_bytes(nodes.encode())
    (folder / "edges.csv").write_bytes(edges.encode())
    return load_graph(folder)
