"""Compares two runs' responses and then their tables, since a value that one generates may be stored in the other."""

from collections.abc import Iterator, Sequence

from lastro.compare.plain_programs.generated_values import GeneratedValues
from lastro.compare.plain_programs.responses import ResponseComparer, find_missing_evidence
from lastro.compare.plain_programs.sides import Loosenings
from lastro.compare.plain_programs.stream_comparer import ignore_rules
from lastro.compare.plain_programs.streams import IgnoreRules
from lastro.compare.plain_programs.tables import Collect, compare_schemas, compare_tables, find_existing
from lastro.core.engine_settings import DATABASE_KEYS
from lastro.lab.plain_programs.output_layout import RESPONSE, OutputLayout
from lastro.lab.program_output import VIEW, ProgramOutput
from lastro.lab.provenance.engine_files import matches_any


class SystemComparer:
    """Each method gives the reasons, if any, why the comparison is inconclusive."""

    def __init__(self, outputs: Sequence[ProgramOutput], loosenings: Loosenings, collect: Collect) -> None:
        self._outputs, self._loosenings, self._collect = outputs, loosenings, collect
        self._generated = GeneratedValues(names) if (names := loosenings.listed("generated")) else None
        for side, output in enumerate(outputs):
            if self._generated and output.database:
                self._generated.existing[side].update(find_existing(output.database.tables, self._generated))

    def compare_responses(self, layouts: Sequence[OutputLayout]) -> Iterator[str]:
        """`layouts` are each side's for bodies of JSON."""
        original, remake = (each.responses or () for each in self._outputs)
        rules, ignored = (
            ignore_rules(self._loosenings, layouts, by_value=False),
            self._loosenings.listed("ignore_headers"),
        )
        ResponseComparer(layouts[0], rules, ignored, self._generated).compare(original, remake, self._collect(RESPONSE))
        return find_missing_evidence(original)

    def compare_databases(self) -> Iterator[str]:
        (original, remake), (ours, theirs) = (each.database for each in self._outputs), self._loosenings.entries
        if not (original and remake):
            yield f"only the {'original' if original else 'remake'} has a `database`; give both one"
            return
        is_one_seed = all(getattr(ours, key) == getattr(theirs, key) for key in DATABASE_KEYS)
        if is_one_seed and original.seed_digest != remake.seed_digest:
            yield "the database's seed changed after the original ran; run `lastro lab record --again`"
        if original.was_opened is False and not self._outputs[0].status:
            remedy = "pass it {database}, or let it read DATABASE_URL or PGDATABASE"
            yield f"the original never connected to its copy of the database; {remedy}"
        ignored = self._loosenings.listed("ignore_tables")
        sides = [
            {name: table for name, table in each.tables.items() if not matches_any(name, ignored)}
            for each in (original, remake)
        ]
        layouts = ours.tables | {name: each.over(ours.tables.get(name, each)) for name, each in theirs.tables.items()}
        compare_tables(sides, layouts, IgnoreRules(self._loosenings.masks), self._generated, self._collect)
        # A remake with its own seed or queries has another schema on purpose.
        is_compared = is_one_seed and "schema" not in self._loosenings.listed("ignore")
        if is_compared and original.schema is not None and remake.schema is not None:
            schemas = [
                {name: each for name, each in schema.items() if name in tables or VIEW in each}
                for schema, tables in zip((original.schema, remake.schema), sides, strict=True)
            ]
            compare_schemas(schemas, layouts, ignored, self._collect)
