"""Stored agreement, rulings and qualification."""
