"""A new Windows for one user, under Wine. It needs Debian's wine, wine64 and binutils-mingw-w64-x86-64."""

import getpass
import os
import re
import subprocess

PATIENCE_SECONDS = 240


class Wine:
    def __init__(self, folder):
        self.drive = folder / "drive_c"
        self.home = self.drive / "users" / getpass.getuser()
        self.environment = os.environ | {
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            # Wine 8's own C library lacks functions that numpy calls. The others would download things, or add menus.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=;winemenubuilder.exe=d",
        }
        assert self.run("wineboot", "--init").returncode == 0
        self.run("winecfg", "-v", "win10")
        self._add_random_numbers()

    def _add_random_numbers(self):
        """Libraries written in Rust ask for ProcessPrng, which Wine 8 has only under an older name."""
        system = self.drive / "windows/system32"
        if not (system / "bcryptprimitives.dll").exists():
            exports = self.drive / "exports.def"
            exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
            command = "x86_64-w64-mingw32-ld", "--shared", "--entry=0", exports, "-o", system / "bcryptprimitives.dll"
            subprocess.run(command, check=True)

    def start(self, *command, **variables):
        return subprocess.Popen(
            ["wine", *command],
            env=self.environment | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *command, **variables):
        process = self.start(*command, **variables)
        output, _ = process.communicate("", timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(command, process.returncode, output)

    def wait(self):
        """Until every program has ended, as an uninstaller hands its work to a copy of itself."""
        subprocess.run(["wineserver", "--wait"], env=self.environment, timeout=PATIENCE_SECONDS, check=True)

    def close(self):
        """Ends the programs of this Windows, and of no other."""
        subprocess.run(["wineserver", "--kill"], env=self.environment, check=False)

    def path(self, path):
        """As Windows spells it."""
        spelled = f"C:/{path.relative_to(self.drive)}" if path.is_relative_to(self.drive) else f"Z:{path}"
        return spelled.replace("/", "\\")

    def registry(self, key):
        return dict(re.findall(r"^ +(\w+) +REG_\w+ +(.*)$", self.run("reg", "query", key).stdout, re.MULTILINE))

    def files(self):
        """All that is on the drive, but for Windows' own files and temporary ones."""
        found = (path for top in self.drive.iterdir() if top.name != "windows" for path in (top, *top.rglob("*")))
        return {path for path in found if path.is_file() and "Temp" not in path.parts}
