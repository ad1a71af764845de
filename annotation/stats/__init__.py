"""Agreement and consensus on integer arrays. Nothing here knows Django."""
