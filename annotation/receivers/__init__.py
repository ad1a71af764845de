from annotation.receivers import crowd, imports, labelling, quality, team

__all__ = ["crowd", "imports", "labelling", "quality", "team"]
