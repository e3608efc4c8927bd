"""Saving and opening recipes as TOML."""

from pathlib import Path

from engine.recipe import Recipe
from screens.bridge import Bridge
from screens.path_dialog import PathDialog
from screens.session import Session


class SaveRecipeDialog(PathDialog):
    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__("Write the recipe to", "recipe.toml", writes=True, inputs=[session.source.location])
        self.session = session

    def use(self, path: Path) -> None:
        self.session.recipe.save(path)
        self.done(f"Wrote {path}. Use it with --recipe, or O here.")


class OpenRecipeDialog(PathDialog):
    def __init__(self, bridge: Bridge, session: Session) -> None:
        super().__init__("Open the recipe", "recipe.toml")
        self.session = session

    def use(self, path: Path) -> None:
        self.session.edit(Recipe().with_file(path))
        self.dismiss()
