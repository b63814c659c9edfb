"""The files by which a folder is known to be a dataset."""

LEDGER = "_ledger.sqlite"
