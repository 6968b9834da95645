"""Finds tied embeddings: a table that is gathered from, and whose transpose a product reads."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from ..graph.large_arrays import have_same_bits
from ..graph.types import Array
from ..graph.values import Value, call, in_order
from .matching import is_matrix
from .rewriting import Uses, fingerprint, rewritten
from .weights import flushed


def key_of(array: Array) -> Hashable:
    return array.dtype, array.shape, fingerprint(array)


def tied_tables(order: list[Value]) -> dict[Value, Value]:
    """The table whose transpose each of some products' weights is."""
    tables: defaultdict[Hashable, list[Value]] = defaultdict(list)
    for table in dict.fromkeys(value.inputs[0] for value in order if value.op == "gather"):
        if is_matrix(table):
            tables[key_of(np.asarray(table.array))].append(table)
    found = {}
    for weights in dict.fromkeys(value.inputs[1] for value in order if value.op == "matmul"):
        if tables and is_matrix(weights):
            transposed = np.asarray(weights.array).T
            for table in tables.get(key_of(transposed), ()):
                if have_same_bits(np.asarray(table.array), transposed):
                    found[weights] = table
    return found


def with_tied_tables(outputs: list[Value]) -> list[Value]:
    """Such a product then reads a view of the table, which no later rule folds anything into."""
    table_of = tied_tables(in_order(outputs))
    stored = {table: flushed(table) for table in table_of.values()}

    def tied(value: Value, _: Uses) -> Value | None:
        if value.op == "matmul" and (table := table_of.get(value.inputs[1])):
            weights = call("transpose", stored[table], axes=(1, 0))
            return value.redone(value.inputs[0], weights, *value.inputs[2:])
        if value.op == "gather" and value.inputs[0] in stored:
            return value.redone(stored[value.inputs[0]], value.inputs[1])
        return None

    return rewritten(outputs, [tied]) if table_of else outputs
