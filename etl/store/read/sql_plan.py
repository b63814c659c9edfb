"""What a query will read, learnt from DuckDB's plan for it on empty tables."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from etl.store.manifest import Manifest

# The first would see that the tables are empty, and the second adds a scan with no filter.
_MISLEADING_OPTIMIZERS = ["statistics_propagation", "late_materialization"]
_BY_ID = re.compile(
    r"(?:optional: )?\(?(?:game_id|fingerprint) ?(?:= ?'[\w-]+'|IN \('[\w-]+'(?:, '[\w-]+')*\))\)?"
)


@dataclass
class TableScan:
    """Of one table."""

    columns: set[str] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)


def plan_of(connection: Any, query: str, parameters: Any) -> list[dict[str, Any]]:
    """What DuckDB says of each step. `connection` has an empty table for each of the dataset's."""
    known = "SELECT string_agg(name) FROM duckdb_optimizers() WHERE list_contains(?, name)"
    (disabled,) = connection.execute(known, [_MISLEADING_OPTIMIZERS]).fetchone()
    connection.execute(f"SET disabled_optimizers = '{disabled}'")
    _, plan = connection.execute(f"EXPLAIN (FORMAT JSON) {query}", parameters).fetchone()
    connection.execute("RESET disabled_optimizers")
    return list(_steps(json.loads(plan)))


def scans_of(manifest: Manifest, plan: list[dict[str, Any]]) -> dict[str, TableScan]:
    """By table."""
    scans: dict[str, TableScan] = {}
    for step in plan:
        if (table := step.get("Table", "").rpartition(".")[2]) in manifest.parts:
            scan = scans.setdefault(table, TableScan())
            named = re.findall(r"\w+", f"{step.get('Projections')} {step.get('Filters')}")
            scan.columns |= set(manifest.columns[table]).intersection(named)
            scan.parts |= _parts_for(manifest, table, step.get("Filters", []))
    return scans


def whole_tables(manifest: Manifest, query: str) -> dict[str, TableScan]:
    """For statements that cannot be planned apart from each other: all that they might read."""
    words = set(re.findall(r"\w+", query.lower()))
    return {
        table: TableScan(set(columns), set(manifest.parts[table]))
        for table, columns in manifest.columns.items()
        if words & {table, "query", "query_table"}
    }


def _steps(nodes: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for node in nodes:
        yield node["extra_info"]
        yield from _steps(node["children"])


def _parts_for(manifest: Manifest, table: str, filters: str | list[str]) -> set[str]:
    for text in [filters] if isinstance(filters, str) else filters:
        if table != "errors" and _BY_ID.fullmatch(text):
            return set(manifest.parts_that_may_hold(re.findall(r"'([\w-]+)'", text)))
    return set(manifest.parts[table])
