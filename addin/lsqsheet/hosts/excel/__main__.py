"""What Excel starts: xlwings' COM server on Windows, given its class id, or one request's work on a Mac."""

import os
import sys

from lsqsheet.hosts.excel.connection import import_xlwings
from lsqsheet.hosts.excel.launch import PREVIEW_FLAG

# Excel's current directory is often a workbook's folder, where nothing should be searched for.
os.chdir(sys.prefix)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # While Excel keeps the cores busy, threads slow small products.
if sys.argv[1:] == [PREVIEW_FLAG]:
    from lsqsheet.hosts.excel.mac import answer_preview

    sys.stdout.buffer.write(answer_preview().encode(errors="replace"))
elif sys.argv[1:]:
    import_xlwings().serve(sys.argv[1])
else:
    from lsqsheet.hosts.excel.mac import answer_request

    answer_request()
