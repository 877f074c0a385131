"""The civilisations that the player has built, each in a file that can be passed to a friend."""

from collections.abc import Callable, Sequence
from pathlib import Path

from epochal.client.host.saving.saves_folder import name_error, save_path
from epochal.client.host.skirmish_settings import NO_CIVILISATION, RANDOM_CIVILISATION, offered_rules
from epochal.client.preferences.user_file import Table, UserFile
from epochal.data.errors import GameError
from epochal.data.names import NameLookup

SUFFIX = ".toml"
Bonuses = tuple[str, ...]


class OwnCivilisations:
    """A folder of files such as `Horse lords.toml`, each with a list of `bonuses`."""

    def __init__(self, folder: Path | None, warn: Callable[[UserFile], None]) -> None:
        """`warn` is called with each file that has a mistake. With no folder, nothing outlasts the object."""
        self.bonuses: dict[str, Bonuses] = {}
        """By the civilisation's name."""
        self._folder = folder
        self._files: dict[str, UserFile] = {}
        for path in sorted(folder.glob(f"[!.]*{SUFFIX}")) if folder else ():
            file = UserFile(path)
            bonuses = file.read(_parse_bonuses)
            if error := self.name_error(path.stem):
                file.problems.append(f"{error}; rename the file")
            else:
                self.bonuses[path.stem], self._files[path.stem] = bonuses, file
            if file.problems:
                warn(file)

    def name_error(self, name: str, old_name: str | None = None) -> str | None:
        """Returns why a new civilisation, or the one now called `old_name`, cannot have this name."""
        taken = {NO_CIVILISATION, RANDOM_CIVILISATION, *offered_rules().civilisations, *self.bonuses} - {old_name or ""}
        return "Another civilisation has that name" if name in NameLookup("name", taken) else name_error(name)

    def save(self, name: str, bonuses: Sequence[str], old_name: str | None = None) -> None:
        """Adds a civilisation, or replaces the one called `old_name`. Raises `GameError` if it cannot be written."""
        path = self._folder and save_path(self._folder, name, SUFFIX)
        file = self._files[old_name] if old_name else UserFile(path)
        file.write({"bonuses": list(bonuses)})
        if old_name and old_name != name:
            file.rename(path)
            del self.bonuses[old_name], self._files[old_name]
        self.bonuses[name], self._files[name] = tuple(bonuses), file

    def delete(self, name: str) -> None:
        self._files[name].delete()
        del self.bonuses[name], self._files[name]


def _parse_bonuses(table: Table, problems: list[str]) -> Bonuses:
    problems += [f"{key:.40} is not a known key" for key in table if key != "bonuses"]
    given, names, bonuses = table.get("bonuses", []), NameLookup("bonus", offered_rules().bonuses), []
    if not isinstance(given, list):
        problems.append('bonuses should be a list such as ["Tanks:hp"]')
        return ()
    for each in given:
        try:
            bonuses.append(names.normalise(str(each)))
        except GameError as error:
            problems.append(str(error))
    return tuple(dict.fromkeys(bonuses))
