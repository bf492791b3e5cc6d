"""Label Studio's full JSON export, where a task keeps the text and the annotations apart."""

from collections.abc import Mapping
from typing import Any

from cmvfuse.pipeline.ingest.readers.entries import Fault, Tally, quoted

_WORK = ("annotations", "completions", "predictions")  # Early releases say completions.


def is_task(record: Mapping[Any, Any]) -> bool:
    if "result" in record:
        record = _around(record)
    return (
        "data" in record
        and isinstance(record["data"], dict)
        and any(map(record.__contains__, _WORK))
    )


def as_record(task: Mapping[Any, Any], aspect_column: str, tally: Tally) -> dict[str, Any]:
    """The task's data, with the spans of one annotation: the ground truth, or else the latest."""
    task = _around(task)
    annotations = _objects(task.get("annotations") or task.get("completions"))
    submitted = [each for each in annotations if not each.get("was_cancelled")]
    submitted.sort(key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at"))))
    tally["annotations passed over for the ground truth or the latest"] += len(submitted[1:])
    tally["tasks without an annotation (a model's predictions are not labels)"] += not submitted
    spans: dict[tuple[str, str], dict[str, Any]] = {}
    for result in _objects(submitted[-1].get("result")) if submitted else ():
        value = result.get("value")
        if not isinstance(value, dict) or "start" not in value:
            tally["relations and labels of whole texts dropped"] += 1
            continue
        # A choice made for one span comes as a second result with the same offsets.
        span = spans.setdefault((str(value["start"]), str(value.get("end"))), {"labels": []})
        span |= {key: value.get(key) for key in ("start", "end", "text")}
        for labels in (value.get("labels"), value.get("choices")):
            span["labels"] += labels if isinstance(labels, list) else []
    return {"id": task.get("id"), **task["data"], aspect_column: list(spans.values())}


def _around(record: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """In a storage bucket each annotation is a file, with its task inside it."""
    task = record.get("task")
    return task | {"annotations": [record]} if isinstance(task, dict) else record


def _objects(value: Any) -> list[dict[str, Any]]:
    if value and not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise Fault(f"a Label Studio task has {quoted(value)} where a list of objects belongs")
    return value or []
