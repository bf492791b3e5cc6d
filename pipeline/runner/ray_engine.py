"""Work on Ray: on the user's cluster, or on one that keeps to this machine.

Workers need the parser's files and nothing else: chunks reach them through Ray's object store, and
the driver alone reads the shards and writes the cache.
"""

import itertools
import json
import logging
import math
import os
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyarrow as pa
import ray
import ray.data

from cmvfuse import errors
from cmvfuse.errors import SettingsError
from cmvfuse.pipeline.runner.parsing import Chunk, ChunkParser, Engine
from cmvfuse.pipeline.runner.task import Key, Outcome, SentenceTask, encode
from cmvfuse.settings.pipeline import RunnerSettings
from cmvfuse.system.heap import limit_kernel_cache

RETRIES = 20
"""For a chunk whose worker is dead or out of reach. By default a crash is retried for ever."""
_STAGE_FIX = (
    "check that every node has cmvfuse and the parser's files; if memory ran out, "
    "lower runner.workers. A rerun resumes from the sentence cache."
)
_COMMAND_FIX = (
    "check that every node has cmvfuse and the model; if memory ran out, lower --workers."
)
_AHEAD = 4
"""How many items, for each worker, may be taken before the oldest one is given back."""


class RayEngine(Engine):
    def cache_identity(self, task: SentenceTask) -> str:
        """A cluster's workers may have GPUs where this machine has none, so one is asked."""
        if not (ray.is_initialized() or os.environ.get("RAY_ADDRESS")):
            self._identity = task.cache_identity()
            return self._identity
        with _connected(task.stage, _STAGE_FIX):
            _, share = share_out(ray.cluster_resources(), 0, 1)
            asked = ray.remote(**share)(_identity_here).remote(task, Path.cwd())
            self._identity = ray.get(asked)
        return self._identity

    def parse(
        self, task: SentenceTask, chunks: Iterator[Chunk], runner: RunnerSettings
    ) -> Generator[dict[Key, Outcome]]:
        first = next(chunks, None)
        if first is None:
            return
        with _connected(task.stage, _STAGE_FIX):
            _quieten()
            # A block is one chunk in one row, so Ray can neither split chunks nor merge them.
            blocks = [ray.put(_pack(chunk)) for chunk in itertools.chain([first], chunks)]
            workers, share = share_out(ray.cluster_resources(), runner.workers, len(blocks))
            parsed = ray.data.from_arrow_refs(blocks).map_batches(
                _Worker,
                fn_constructor_args=(task, Path.cwd(), self._identity),
                batch_size=1,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=workers),
                max_task_retries=RETRIES,
                **share,
            )
            finished = parsed.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            )
            with closing(iter(finished)) as batches:  # Closing it ends the workers.
                for batch in batches:
                    yield from map(_unpack, batch["json"].to_pylist())


def map_in_order(
    work: str, start: Callable[[], Callable[[Any], Any]], items: Iterator[Any], wanted: int
) -> Generator[Any]:
    """Each item's result, from the function that `start` gives each worker, in flat memory.

    Ray Data cannot draw from an iterator as it goes, so these are plain actors.
    """
    with _connected(work, _COMMAND_FIX), ExitStack() as stack:
        resources = ray.cluster_resources()
        first = list(itertools.islice(items, max(1, int(resources.get("CPU", 0)))))
        workers, share = share_out(resources, wanted, len(first))
        remote = ray.remote(max_restarts=RETRIES, max_task_retries=RETRIES, **share)(_Mapper)
        actors = [remote.remote(start, Path.cwd()) for _ in range(workers)]
        for actor in actors:
            stack.callback(ray.kill, actor)
        free = deque(actors * 2)  # Each has its next item at hand.
        running: dict[Any, Any] = {}
        unread: deque[Any] = deque()
        for item in itertools.chain(first, items):
            if not free:
                (done,), _ = ray.wait(list(running), fetch_local=False)
                free.append(running.pop(done))
            actor = free.popleft()
            unread.append(actor.apply.remote(item))
            running[unread[-1]] = actor
            while unread and (unread[0] not in running or len(unread) > _AHEAD * workers):
                yield ray.get(unread.popleft())
        while unread:
            yield ray.get(unread.popleft())


class _Mapper:
    def __init__(self, start: Callable[[], Callable[[Any], Any]], project: Path) -> None:
        _settle_in(project)
        self._started = cache(start)  # At the first item: Ray hides a constructor's error.

    def apply(self, item: Any) -> Any:
        return self._started()(item)


def share_out(
    resources: Mapping[str, float], wanted: int, chunks: int
) -> tuple[int, dict[str, float]]:
    """How many workers to start, and the CPUs and GPUs of each."""
    cpus, gpus = max(1, int(resources.get("CPU", 0))), int(resources.get("GPU", 0))
    workers = min(wanted or gpus or cpus, cpus, chunks)
    if not gpus:
        # More threads than this gain little, and a worker has to fit on one node.
        return workers, {"num_cpus": min(cpus // workers, 2)}
    sharing = math.ceil(workers / gpus)
    return workers, {"num_cpus": 1, "num_gpus": math.floor(1000 / sharing) / 1000}


def _settle_in(project: Path) -> None:
    limit_kernel_cache()
    with suppress(OSError):  # The settings' paths are relative, where nodes share the project.
        os.chdir(project)


def _identity_here(task: SentenceTask, project: Path) -> str:
    _settle_in(project)
    return task.cache_identity()


class _Worker:
    def __init__(self, task: SentenceTask, project: Path, identity: str) -> None:
        self._is_like_the_rest = cache(lambda: _identity_here(task, project) == identity)
        self._stage, self._parser = task.stage, ChunkParser(task)

    def __call__(self, block: pa.Table) -> pa.Table:
        chunk = _unpack(block["json"][0].as_py())
        try:
            if not self._is_like_the_rest():
                raise errors.ModelError(
                    f"Ray's workers would not give the same parses in {self._stage}",
                    "give them the same kind of processor, and the same versions of cmvfuse, its "
                    "libraries and the parser's files.",
                )
            return _pack(self._parser(chunk))
        except errors.CmvfuseError as error:
            # As data: Ray would wrap an exception in pages of traceback.
            return pa.table({"json": [encode([type(error).__name__, error.problem, error.fix])]})


def _pack(values: Mapping[Key, object]) -> pa.Table:
    # Not `encode`, whose sorted keys would reorder the chunk.
    return pa.table({"json": [json.dumps({key.hex(): value for key, value in values.items()})]})


def _unpack(packed: str) -> dict:
    values = json.loads(packed)
    if isinstance(values, list):
        kind, problem, fix = values
        raise getattr(errors, kind, errors.CmvfuseError)(problem, fix)
    return {bytes.fromhex(key): value for key, value in values.items()}


def _quieten() -> None:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)  # Its errors are raised as well.
    # It has no other way yet to limit a chunk's retries.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")


@contextmanager
def _connected(work: str, fix: str) -> Iterator[None]:
    """Use the cluster that this process has joined, else `RAY_ADDRESS`'s, else a private one."""
    had_joined = ray.is_initialized()
    try:
        if not had_joined and (address := os.environ.get("RAY_ADDRESS")):
            _join(address)
        elif not had_joined:
            start_private_cluster()
        yield
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), errors.CmvfuseError):
            raise cause from None
        raise errors.ModelError(
            f"{work} failed on Ray: {str(error).strip().splitlines()[-1]}", fix
        ) from error
    finally:
        if not had_joined:
            ray.shutdown()


def _join(address: str) -> None:
    try:
        ray.init(address, logging_level=logging.WARNING)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"the Ray cluster at {address} cannot be joined: {error}",
            "check RAY_ADDRESS, or unset it to use this machine alone.",
        ) from error


def start_private_cluster(**resources: Any) -> None:
    """Start Ray on loopback alone. Its public options do not reach that far."""
    with (
        # Otherwise Ray swaps a loopback address for the one that routes to a public DNS server,
        # and listens there. The variable is for the processes that it starts.
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"),
        # Even with the dashboard and usage statistics off, this server asks three clouds' metadata
        # addresses where it runs. Ray Data does not need it.
        patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init(
            "local",
            include_dashboard=False,
            resources={"TPU": 0},  # A TPU that it finds is looked up at Google's metadata address.
            logging_level=logging.WARNING,
            **resources,
        )
