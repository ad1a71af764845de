from drf_spectacular import openapi


class AutoSchema(openapi.AutoSchema):
    def get_operation_id(self) -> str:
        """A list and one of its entries would otherwise get the same id."""
        return super().get_operation_id() + ("_one" if self.path.endswith("}/") else "")
