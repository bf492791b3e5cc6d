"""Where work runs. Ray is an extra, and slow to import."""

from types import ModuleType

from cmvfuse.errors import SettingsError

ENGINES = ("local", "ray")


def ray_engine() -> ModuleType:
    try:
        from cmvfuse.pipeline.runner import ray_engine
    except ImportError as error:
        raise SettingsError(
            f"the engine is ray, but Ray Data cannot be imported: {error}",
            "run `pip install 'ray[data]'`, or use the engine local.",
        ) from error
    return ray_engine
