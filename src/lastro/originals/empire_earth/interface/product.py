"""Writes the tree and its picture."""

from lastro.originals.empire_earth.interface.tree import Tree
from lastro.originals.empire_earth.interface.wireframe import draw
from lastro.pipelines import File, Output, Product


class Interface(Product):
    """The interface tables as a tree of forms and controls with their rectangles, and as a wireframe."""

    name = "interface"
    patterns = ("dbuiforms.dat",)

    def export(self, file: File, out: Output) -> None:
        document = Tree(file, out).document()
        out.json(".json", document)
        out.write(".svg", draw(document["forms"]))
