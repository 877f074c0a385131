"""The export step that writes interface.json and interface.svg."""

from lastro.originals.empire_earth.interface.tree import InterfaceTree
from lastro.originals.empire_earth.interface.wireframe import draw
from lastro.pipelines import File, Output, Product


class InterfaceProduct(Product):
    """The interface tables as a tree of forms and controls with their rectangles, and as a wireframe."""

    name = "interface"
    patterns = ("dbuiforms.dat",)

    def export(self, file: File, out: Output) -> None:
        document = InterfaceTree(file, out).document()
        out.json(".json", document)
        out.write(".svg", draw(document["forms"]))
