"""The product that writes `art.json`. The lookup is slow to import, so it is imported only for an export."""

from lastro.pipelines import File, Output, Product

ART_FORMAT = 1


class ArtList(Product):
    """The exported model and textures of each of Epochal's types, by epoch."""

    name = "art"
    patterns = ("dbobjects.dat",)

    def export(self, file: File, out: Output) -> None:
        from lastro.originals.empire_earth.art.model_lookup import entries_by_type

        if types := entries_by_type(file, out):
            out.json(".json", {"format": ART_FORMAT, "types": types})
