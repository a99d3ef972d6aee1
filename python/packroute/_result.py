"""Results, as views of the library's JSON."""

from __future__ import annotations

import copy
import html
import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._library import Handle, call_checked, decode_text, encode_text, library

if TYPE_CHECKING:
    import pandas


class Record:
    """A JSON object. Each key is an attribute and a subscript, whether or not it is declared."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        vars(self).update(data)

    if TYPE_CHECKING:
        def __getattr__(self, key: str) -> Any: ...

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._data})"

    def to_dict(self) -> dict[str, Any]:
        """Returns a deep copy of the JSON object."""
        return copy.deepcopy(self._data)


class Item(Record):
    """An item as placed. `x` runs across the floor, and `y` from the cab to the door."""

    customer: str | int
    x: float
    y: float
    width: float
    length: float


class Route(Record):
    """One vehicle's route. The time of its return is `route["return"]`."""

    vehicle: str
    customers: list[str | int]
    starts: list[float]
    departure: float
    duration: float
    distance: float
    weight: float
    items: list[Item]

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.items = [Item(item) for item in data["items"]]


class Result(Record):
    """The outcome of `solve`. `failure` is the message of an error after the search began."""

    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    termination: str
    reason: str | None = None
    cost: float | None
    bound: float | None
    gap: float | None
    seconds: float
    warnings: list[str]
    routes: list[Route]
    left_out: list[str | int]
    failure: str | None

    def __init__(self, handle: Handle) -> None:
        super().__init__(json.loads(library.packroute_result_json(handle)))
        self._handle = handle
        self.routes = [Route(route) for route in self._data["routes"]]
        failure = library.packroute_result_get_failure(handle)
        self.failure = decode_text(failure) if failure else None

    def __repr__(self) -> str:
        return (f"<Result {self.status}: cost={self.cost}, bound={self.bound}, "
                f"{len(self.routes)} routes, {len(self.left_out)} left out>")

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the format of the extension of `path`, as `--out` does."""
        if not self._handle:
            raise RuntimeError("an unpickled result cannot write a file or a report; call write() "
                               "before pickling, or save to_dict() as JSON")
        call_checked(library.packroute_result_write, self._handle, encode_text(path))

    def to_html(self) -> str:
        """Returns the report as a complete HTML document."""
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "report.html")
            self.write(path)
            return path.read_text(encoding="utf-8")

    def _repr_html_(self) -> str | None:
        """The iframe isolates the report's style sheet from the notebook's."""
        if not self._handle:
            return None
        return (f'<iframe sandbox title="packroute report" srcdoc="{html.escape(self.to_html())}" '
                'style="width: 100%; height: 720px; border: 0"></iframe>')

    def to_dataframe(
        self, table: Literal["stops", "routes", "items"] = "stops"
    ) -> pandas.DataFrame:
        """Returns a row for each stop, route or item. Routes and stops are numbered from 1.

        Customers that are left out are the last rows of "stops", with `route` missing.
        """
        import pandas

        routes = list(enumerate(self._data["routes"], 1))
        if table == "stops":
            columns = ["route", "vehicle", "stop", "customer", "start"]
            rows = [row for number, route in routes for row in _list_stops(number, route)]
            rows += [{"customer": customer} for customer in self.left_out]
        elif table == "routes":
            columns = ["route", "vehicle", "customers"]
            rows = [{"route": number,
                     **{key: copy.copy(route[key]) for key in route if key != "items"}}
                    for number, route in routes]
        elif table == "items":
            columns = ["route", "customer", "x", "y", "width", "length"]
            rows = [{"route": number, **item} for number, route in routes
                    for item in route["items"]]
        else:
            raise ValueError(f"table: expected 'stops', 'routes' or 'items', not {table!r}")
        columns = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
        return pandas.DataFrame(rows, columns=columns).astype(
            {key: "Int64" for key in ("route", "stop") if key in columns})


def _list_stops(number: int, route: dict[str, Any]) -> list[dict[str, Any]]:
    """Each list in `route` that is parallel to its customers becomes a column."""
    singular_names = {"customers": "customer", "starts": "start"}
    stop_count = len(route["customers"])
    columns = {singular_names.get(key, key): values for key, values in route.items()
               if key != "items" and isinstance(values, list) and len(values) == stop_count}
    return [{"route": number, "vehicle": route["vehicle"], "stop": index + 1,
             **{key: values[index] for key, values in columns.items()}}
            for index in range(stop_count)]
