"""The tests' stand-ins for the download services, on loopback until standard input closes.

Prints the environment that leads a process to them.
"""

import io
import json
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from made_services import Services, location

_STATIONS = 5
"""With more, a download would wait out OpenAQ's limit of 60 requests a minute."""


def packed(files):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


if __name__ == "__main__":
    tables = {path.name: path.read_bytes() for path in Path(sys.argv[1], "beijing-multisite").glob("*.csv")}
    with Services() as server:
        server.archive = packed({"PRSA2017_Data_20130301-20170228.zip": packed(tables)})
        server.locations = [location(number, f"Station {number}", "pm25", "o3") for number in range(1, _STATIONS + 1)]
        print(json.dumps(server.environment | {"AIRAHEAD_CACHE_DIR": "cache", "no_proxy": "*"}), flush=True)
        sys.stdin.read()
