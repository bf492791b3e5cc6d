"""Grouping aspects and unnamed opinions into themes, with no training."""

from cmvfuse.themes.assignment import Themes, with_themes
from cmvfuse.themes.lists import AUTO, OTHER, GivenThemes, Theme, read_themes

__all__ = ["AUTO", "OTHER", "GivenThemes", "Theme", "Themes", "read_themes", "with_themes"]
