from annotation.receivers import crowd, imports, quality, team

__all__ = ["crowd", "imports", "quality", "team"]
