from training.receivers import exports, runs, serving

__all__ = ["exports", "runs", "serving"]
