"""Data that is fetched, by the command line only. Each source writes a file that is then imported."""
