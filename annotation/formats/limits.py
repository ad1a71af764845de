"""What a file may hold. docs/import-formats.md states these figures."""

MB = 1024 * 1024

FILE_BYTES = 2048 * MB
UNPACKED_BYTES = 4096 * MB
# Text packs about 4 to 1, and very repetitive rows 100 to 1. Small archives are not held to this.
PACKING_RATIO = 500
PACKING_RATIO_FROM_BYTES = 64 * MB
ARCHIVE_FILES = 200_000
ARCHIVE_DEPTH = 2
# A workbook is read whole, so it has tighter limits than the formats that stream.
WORKBOOK_UNPACKED_BYTES = 400 * MB
WORKBOOK_CELLS = 10_000_000
READER_MEMORY_BYTES = 1024 * MB  # for a workbook or a Parquet file
CELL_CHARACTERS = 1_000_000
ROW_CHARACTERS = 8_000_000
COLUMNS = 2_000
JSON_DEPTH = 50
NAME_CHARACTERS = 200  # of a label or an annotator
ID_CHARACTERS = 255
LABELS_UNASKED = 500  # more new labels than this in one import need a confirmation


def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB"
