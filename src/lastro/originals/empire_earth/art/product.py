"""The product that lists models. What finds them is slow to import, so that waits until it is needed."""

from lastro.pipelines import File, Output, Product

ART_FORMAT = 1


class Art(Product):
    """The exported model and textures of each of Epochal's types, by epoch."""

    name = "art"
    patterns = ("dbobjects.dat",)

    def export(self, file: File, out: Output) -> None:
        from lastro.originals.empire_earth.art.listing import looks_by_type

        if types := looks_by_type(file, out):
            out.json(".json", {"format": ART_FORMAT, "types": types})
