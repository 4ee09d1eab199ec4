"""Write the demo data anew, from the standard library of the Python that runs it."""

import ast
import sysconfig
from collections import Counter
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

from axkit.data.loading import DEMO_DATA
from axkit.data.tables.csv_files import write_table

PACKAGES = (
    "asyncio",
    "ctypes",
    "distutils",
    "email",
    "idlelib",
    "importlib",
    "multiprocessing",
    "tkinter",
    "unittest",
    "xml",
)
TEST_FOLDERS = {"test", "tests", "idle_test"}
N_FEATURES = 400


def parsed_modules(root: Path) -> Iterator[tuple[str, str, ast.Module]]:
    """Each module's name, the package that its relative imports start from, and its syntax tree."""
    for package in PACKAGES:
        for file in sorted((root / package).rglob("*.py")):
            parts = file.relative_to(root).with_suffix("").parts
            tree = ast.parse(file.read_bytes())
            if not TEST_FOLDERS.intersection(parts) and identifiers(tree):
                yield ".".join(parts).removesuffix(".__init__"), ".".join(parts[:-1]), tree


def identifiers(tree: ast.Module) -> set[str]:
    """The names that a module uses or defines. Import statements, strings and comments do not count."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case (
                ast.Name(id=name)
                | ast.Attribute(attr=name)
                | ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
            ):
                names.add(name)
    return names


def imports(tree: ast.Module, package: str, known: set[str]) -> set[str]:
    """The known modules that a module imports, anywhere in its code."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{base}.{alias.name}") in known else base for alias in node.names}
    return found & known


def main() -> None:
    modules = list(parsed_modules(Path(sysconfig.get_path("stdlib"))))
    known = {name for name, _, _ in modules}
    # A package's own name would give the label away.
    used = {name: identifiers(tree) - set(PACKAGES) for name, _, tree in modules}
    counts = Counter(word for words in used.values() for word in words)
    vocabulary = set(sorted(counts, key=lambda word: (-counts[word], word))[:N_FEATURES])
    edges = {
        (name, other) for name, package, tree in modules for other in imports(tree, package, known) - {name}
    }
    write_table(DEMO_DATA / "nodes.csv", ["id", "label"], ((name, name.split(".")[0]) for name in used))
    write_table(DEMO_DATA / "edges.csv", ["source", "target"], sorted(edges))
    pairs = ((name, word) for name, words in used.items() for word in sorted(words & vocabulary))
    write_table(DEMO_DATA / "features.csv", ["node", "feature"], pairs)


if __name__ == "__main__":
    main()
