"""Outside formats, to and from plain records. Nothing here knows Django."""
