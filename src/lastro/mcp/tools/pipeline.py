"""`pipeline`."""

from lastro.mcp.arguments import Arguments, Count, Many, Place, Tree, about
from lastro.mcp.tool import Action, Tool


class Pipeline(Arguments):
    path: Tree = about("A file, an archive or a folder. It may lead into an archive: data.pak/tables/prices.dat.")
    out: Tree = about("The folder to write to, or for import and pack the new file.")
    pipeline: Many[str] = about("Only these pipelines or suites.")
    only: Many[str] = about("Only such paths, as in 'db/*'.")
    code_page: str = about("Of text that does not name its own. Default: cp1252.")
    force: bool = about("Export again even what has not changed.")
    field: str = about("Only this part, as in rows[12].")
    items: Count = about("How many of each list; 0 for all. Default: 3.")
    edited: Many[Tree] = about("The exports that you have changed.")
    like: Place = about("An archive to start from.")
    compress: bool = about("Compress new members.")
    name: str = about("Of the new pipeline.")


PIPELINE = Tool(
    "pipeline",
    "Take the original's data files apart, and prove that they were understood.",
    Pipeline,
    {
        "list": Action("pipeline list", summary="The pipelines, and the files that each reads."),
        "validate": Action(
            "pipeline validate", "path", "pipeline? only? code_page?", "Parse each file, write it back, and compare."
        ),
        "run": Action(
            "pipeline run", "path", "out force? pipeline? only? code_page?", "Validate, and export to open formats."
        ),
        "inspect": Action(
            "pipeline inspect", "path", "field? items? code_page?", "One file as a tree of fields, with offsets."
        ),
        "members": Action("pipeline members", "path", "only? code_page?", "What is in an archive."),
        "extract": Action("pipeline extract", "path", "out only? code_page?", "Unpack it."),
        "import": Action(
            "pipeline import", "path edited", "out code_page?", "Copy a file, with the changes made to its exports."
        ),
        "pack": Action("pipeline pack", "path", "out like? compress? code_page?", "Make an archive of a folder."),
        "new": Action("pipeline new", "name", summary="Put a working pipeline and its test into the workspace."),
    },
)
