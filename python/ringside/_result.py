"""A command's JSON, and its tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Dict

if TYPE_CHECKING:
    import pandas


def _find_lists(value: Any, prefix: str, of_objects: dict[str, bool]) -> None:
    """Notes for each list's name whether it holds only objects, wherever it stands."""
    for key, member in value.items():
        name = prefix + key
        if isinstance(member, dict):
            _find_lists(member, f"{name}.", of_objects)
        elif isinstance(member, list):
            of_objects[name] = of_objects.get(name, True) and all(isinstance(row, dict) for row in member)
            for row in member if of_objects[name] else ():
                _find_lists(row, f"{name}.", of_objects)


def _rows(value: Any, keys: list[str], parents: dict[str, int]) -> Iterator[dict[str, Any]]:
    member = value.get(keys[0])
    if isinstance(member, dict) and keys[1:]:
        yield from _rows(member, keys[1:], parents)
    elif isinstance(member, list):
        for number, row in enumerate(member):
            if keys[1:]:
                yield from _rows(row, keys[1:], {**parents, f"{keys[0]}_row": number})
            else:
                yield {**parents, **row}


class Result(Dict[str, Any]):
    """The JSON of one command, as docs/commands.md describes it."""

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes: every list of objects, at any depth, and every empty list."""
        of_objects: dict[str, bool] = {}
        _find_lists(self, "", of_objects)
        return [name for name, is_table in of_objects.items() if is_table]

    def table(self, name: str) -> pandas.DataFrame:
        """One table, such as "breakdown". In "findings.evidence", `findings_row` is each row's finding."""
        if name not in self.tables:
            raise KeyError(f"there is no table {name}; the tables are {', '.join(self.tables)}")
        try:
            import pandas
        except ImportError as error:
            raise ImportError("tables need pandas: pip install pandas") from error
        frame = pandas.json_normalize(list(_rows(self, name.split("."), {})))
        # A time keeps one type, even in a profile where it is always whole or never known.
        return frame.astype({column: float for column in frame if _holds_times(column, frame[column])})


def _holds_times(column: str, values: pandas.Series[Any]) -> bool:
    return column.endswith("_us") and not any(isinstance(value, list) for value in values)
