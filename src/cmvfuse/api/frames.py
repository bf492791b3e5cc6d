"""What `predict` returns: a list that also converts to a table."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from cmvfuse.formats.results import Prediction
from cmvfuse.pipeline.writers import as_tables, predicted_line, rows_of


class Predictions(list[Prediction]):
    """One `Prediction` per text. Its tables have the rows and columns of `predict -o x.parquet`."""

    def __init__(
        self, predictions: Iterable[Prediction], row_labels: Any, language: bool, themes: bool
    ) -> None:
        super().__init__(predictions)
        self._row_labels, self._language, self._themes = row_labels, language, themes
        self._as_given = list(self)  # The labels must follow their texts if the list is sorted.

    def to_arrow(self) -> pa.Table:
        return self._table()[0]

    def to_pandas(self) -> Any:
        """If the texts came from pandas, each row has its text's label from that index."""
        table, places = self._table()
        frame = table.to_pandas()
        return frame if self._row_labels is None else frame.set_axis(self._row_labels[places])

    def to_polars(self) -> Any:
        import polars

        return polars.from_arrow(self.to_arrow())

    def to_dataset(self) -> Any:
        from datasets import Dataset

        return Dataset(self.to_arrow())

    def _table(self) -> tuple[pa.Table, list[Any]]:
        """The table, and for each row the place of its text among those that were given."""
        given = {id(prediction): place for place, prediction in enumerate(self._as_given)}
        rows, places = [], []
        for prediction in self:
            line = predicted_line(prediction, language=self._language, themes=self._themes)
            for row in rows_of(line):
                rows.append(row)
                places.append(given.get(id(prediction)))
        schema, tables = as_tables(rows)
        return pa.concat_tables([schema.empty_table(), *tables]), places
