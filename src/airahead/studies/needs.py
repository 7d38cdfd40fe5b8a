"""Where a study's data lies."""

from dataclasses import dataclass
from pathlib import Path

from airahead.errors import InputError


@dataclass(frozen=True)
class Need:
    """A data set that a study reads."""

    folder: str
    """Its usual name, in a folder of data sets."""
    pattern: str
    """A glob that matches something in that folder and in no other."""
    description: str
    """What it is and who publishes it, for someone who has to fetch it."""

    def find(self, data: Path) -> Path:
        """`data` is a folder of data sets, or one of them."""
        for folder in (data / self.folder, data, data.resolve().parent / self.folder):
            if data.is_dir() and any(folder.glob(self.pattern)):
                return folder
        cause = f"has no {self.pattern}" if data.is_dir() else "is not a folder"
        raise InputError(
            f"--data {data}: {cause}. The study needs {self.description}. "
            f"Give the folder with {self.pattern}, or one that holds it as {self.folder}/."
        )


# Two studies read this one.
SIMAT = Need(
    "mexico-city-simat",
    "agency-zips/*RAMA.zip",
    "the hourly RAMA and REDMET files of Mexico City's SIMAT, from SEDEMA at aire.cdmx.gob.mx",
)
