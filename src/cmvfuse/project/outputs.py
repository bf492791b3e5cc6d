"""The stages' outputs, which DVC deletes before it runs a stage. Nothing else may lie there."""

from collections.abc import Iterator
from pathlib import Path

from cmvfuse.errors import SettingsError
from cmvfuse.formats import layout
from cmvfuse.project.links import model_folders
from cmvfuse.project.revisions import template_stages
from cmvfuse.settings import Settings


def stage_outputs() -> Iterator[Path]:
    for stage in template_stages().values():
        for entry in (*stage["outs"], *stage.get("metrics", [])):
            yield Path(entry if isinstance(entry, str) else next(iter(entry)))


def check_outputs_are_free(root: Path) -> None:
    places = (root / path for path in (*stage_outputs(), layout.CHECKPOINTS))
    if taken := [str(p) for p in places if p.is_symlink() or p.is_file() or any(p.glob("*"))]:
        raise SettingsError(
            f"`dvc repro` would delete {', '.join(taken)}, since its stages write there",
            "move that away, or name another folder.",
        )


def check_no_output_is_named(settings: Settings) -> None:
    named = {f"{name}.path": getattr(section, "path", None) for name, section in settings}
    folders = model_folders(settings)
    named |= {"network.encoder": folders["encoder"], "train.start_from": folders["start_from"]}
    outputs = [path for path in stage_outputs() if path.parent != layout.LINKS]
    for key, path in named.items():
        for output in outputs:
            if path and path.resolve().is_relative_to(output.resolve()):
                back = "" if output.exists() else f"`dvc checkout {output}` brings it back. Then "
                raise SettingsError(
                    f"{key} is {path}, but a stage replaces {output}",
                    f"{back}copy it, as in `cp -R {output} earlier`, and name the copy.",
                )
