"""Empty feature cells: harmless where people tick what a node has, and else missing values."""

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.tables.cells import Block, Table


class EmptyCells:
    """Reads the feature columns of a text file. An empty cell is 0 if its column holds only 1 or TRUE.

    Beside any other number, 0 included, it may be a missing value, and is refused.
    """

    def __init__(self, table: Table, columns: Ints) -> None:
        self._table, self._columns = table, columns
        self._first_empty = np.zeros(len(columns), int)  # its line; 0 for none
        self._has_ticks, self._has_others = np.zeros((2, len(columns)), bool)

    def numbers(self, block: Block) -> Floats:
        """The values in a block, with 0 for empty cells."""
        if self._table.separator is None:
            return block.numbers(self._columns)
        empty = block.cells[:, self._columns] == ""
        if empty.any():
            new = empty.any(axis=0) & (self._first_empty == 0)
            self._first_empty[new] = block.lines[empty.argmax(axis=0)[new]]
            block = Block(self._table, block.lines, np.where(block.cells == "", "0", block.cells))
        values = block.numbers(self._columns)
        self._has_ticks |= np.any(values == 1, axis=0)
        self._has_others |= np.any((values != 1) & ~empty, axis=0)
        return values

    def check(self) -> None:
        """After the last block, refuse the empty cells that are not simply unticked."""
        gaps = self._first_empty > 0
        doubtful = gaps & self._has_others if np.any(gaps & self._has_ticks) else gaps
        if doubtful.any():
            column = doubtful.argmax()
            name, line = self._table.header[self._columns[column]], int(self._first_empty[column])
            raise self._table.error(f"column {name!r} is empty; write a number, 0 for none", line)
