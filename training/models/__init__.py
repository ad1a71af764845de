from training.models import runs, serving

__all__ = ["runs", "serving"]
