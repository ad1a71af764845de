from drf_spectacular import openapi


class AutoSchema(openapi.AutoSchema):
    def get_operation_id(self) -> str:
        """From the view's name, since a list and its entries would get the same one from their paths."""
        return self.method.lower() + type(self.view).__name__.removesuffix("API")
