"""The steps of an import. Other code comes in through annotation.domain.imports."""
