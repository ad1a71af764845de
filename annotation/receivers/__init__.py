from annotation.receivers import crowd, imports, labelling, planner, quality, search, team

__all__ = ["crowd", "imports", "labelling", "planner", "quality", "search", "team"]
