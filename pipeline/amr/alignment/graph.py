"""An AMR graph as the aligner sees it: numbered nodes, and edges in their written direction."""

import re
from dataclasses import dataclass, field

import penman
from penman.tree import Node as Branches

from cmvfuse.errors import InputError

MAX_NODES = 600
"""A sentence of 150 words has about 120."""

_SENSE = re.compile(r"-\d\d+$")
_SURFACE_MARK = re.compile(r"~(?:[a-z]\.?)?[\d,]+$")


@dataclass(frozen=True, slots=True)
class Edge:
    parent: int
    role: str
    child: int
    reentrant: bool = False
    """The child is written out elsewhere, and only named here."""


@dataclass(slots=True)
class Node:
    """A concept, or a constant such as `-`, `20` or a part of a name."""

    address: str
    """`1.2.1` is the first child of the root's second child."""
    label: str
    constant: bool
    above: Edge | None = None
    """The edge under which the node is written out."""
    below: list[Edge] = field(default_factory=list)

    @property
    def stem(self) -> str:
        """The label in lower case, without a sense number."""
        return (self.label if self.constant else _SENSE.sub("", self.label)).lower()

    @property
    def is_frame(self) -> bool:
        return not self.constant and _SENSE.search(self.label) is not None

    def child(self, *roles: str) -> int | None:
        """The node written out under the first of these roles that has one."""
        for role in roles:
            for edge in self.below:
                if edge.role == role and not edge.reentrant:
                    return edge.child
        return None


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: list[Node]
    """In written order, so that a node's descendants directly follow it."""
    edges: list[Edge]

    def is_under(self, node: int, ancestor: int) -> bool:
        """Whether `node` is `ancestor`, or is written inside its brackets."""
        return f"{self.nodes[node].address}.".startswith(f"{self.nodes[ancestor].address}.")


def parse_graph(text: str) -> Graph:
    """Read PENMAN, less its `:wiki` links and any alignments that it carries."""
    try:
        return from_tree(penman.parse(text))
    except penman.DecodeError as error:
        raise InputError(f"this is not a PENMAN graph: {error.message}") from error
    except RecursionError as error:
        raise InputError("the graph is nested too deeply to align") from error


def from_tree(tree: penman.Tree) -> Graph:
    variables = {variable for variable, _ in tree.nodes()}
    nodes: list[Node] = []
    defined: dict[str, int] = {}
    links: list[tuple[int, str, int | str]] = []

    def add(address: str, label: str, constant: bool) -> int:
        if len(nodes) == MAX_NODES:
            raise InputError(f"the graph has more than {MAX_NODES} nodes")
        nodes.append(Node(address, _unmarked(label).strip('"'), constant))
        return len(nodes) - 1

    def visit(branches: Branches, address: str) -> None:
        variable, children = branches
        concept = next((target for role, target in children if role == "/"), None)
        parent = add(address, concept or "", constant=False)
        defined.setdefault(variable, parent)
        for position, (role, target) in enumerate((c for c in children if c[0] != "/"), 1):
            role = _unmarked(role)
            if target is None or (role == ":wiki" and not isinstance(target, tuple)):
                continue
            if isinstance(target, tuple):
                links.append((parent, role, len(nodes)))
                visit(target, f"{address}.{position}")
            elif _unmarked(target) in variables:
                links.append((parent, role, _unmarked(target)))
            else:
                links.append((parent, role, add(f"{address}.{position}", target, constant=True)))

    visit(tree.node, "1")
    edges = []
    for parent, role, child in links:
        if isinstance(child, str):
            edge = Edge(parent, role, defined[child], reentrant=True)
        else:
            edge = nodes[child].above = Edge(parent, role, child)
        nodes[parent].below.append(edge)
        edges.append(edge)
    return Graph(nodes, edges)


def _unmarked(text: str) -> str:
    return _SURFACE_MARK.sub("", text) if "~" in text else text
