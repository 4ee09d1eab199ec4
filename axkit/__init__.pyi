# The public names. __init__.py reads this file, and imports each on first use.

from .asking import audit as audit
from .asking import explain as explain
from .asking import verify as verify
from .certificates.certificates import certify as certify
from .data.collection import GraphCollection as GraphCollection
from .data.generators.communities import graph_cycle as graph_cycle
from .data.generators.communities import graph_five as graph_five
from .data.generators.communities import multiple_cycle as multiple_cycle
from .data.generators.csbm import csbm_graph as csbm_graph
from .data.generators.motifs import cycle_tree as cycle_tree
from .data.generators.motifs import spurious_motif as spurious_motif
from .data.generators.planted import ba_shapes as ba_shapes
from .data.generators.planted import tree_cycles as tree_cycles
from .data.graph import Graph as Graph
from .data.loading import load_graph as load_graph
from .distillation import distill as distill
from .errors import InputError as InputError
from .explanations.asking.loading import load_explanations as load_explanations
from .explanations.asking.queries import relevance as relevance
from .explanations.asking.queries import why as why
from .explanations.asking.queries import why_not as why_not
from .explanations.asking.verifying import verify_all as verify_all
from .loading import load_model as load_model
from .models.linear import LinearModel as LinearModel
from .models.sgc import SGC as SGC
from .neural.matcha.adaptation import adapt as adapt
from .problems.domains import Box as Box
from .pyg.explainer import AXpExplainer as AXpExplainer
from .pyg.freezing import from_pyg as from_pyg
from .report.page import make_report as make_report
from .rules.ruleset import load_rules as load_rules
from .teaching import extract_rules as extract_rules
from .training import train as train

__version__: str
