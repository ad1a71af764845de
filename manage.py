#!/usr/bin/env python
from labelwright.cli import main

if __name__ == "__main__":
    main()
