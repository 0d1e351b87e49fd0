"""What the installer runs once its files are in place, and what the uninstaller runs before they go.

It prints what it did, which the installer lists. If it fails, it prints only why, which the installer shows in a box.
"""

import sys

from lsqsheet.errors import LsqError
from lsqsheet.hosts.calc import installation as calc
from lsqsheet.hosts.excel import installation as excel

(job,) = sys.argv[1:]
# With neither program here yet, the add-in waits in Excel's folder for Excel's first start.
installations = [each for each in (excel, calc) if each.present()] or [excel]
done, refusals = [], []
for installation in installations:
    try:
        done += getattr(installation, job)()
    except LsqError as refusal:
        refusals.append(str(refusal))
sys.stdout.buffer.write(" ".join(refusals or done).encode("mbcs", "replace"))  # A user's name may have any letter.
sys.exit(2 if refusals else 0)
