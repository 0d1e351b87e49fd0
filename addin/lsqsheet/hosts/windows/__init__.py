"""lsqsheet-setup.exe: lsqsheet with a Python of its own, for one user of Windows."""
