from training.receivers import runs, serving

__all__ = ["runs", "serving"]
