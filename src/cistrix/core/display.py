"""How results show themselves in a notebook."""


class Displayed:
    """IPython shows these as `report/notebook.py` draws them."""

    def _repr_html_(self) -> str:
        # The one import that points up the layers. Only a notebook ever makes it.
        from cistrix.report.notebook import notebook_html

        return notebook_html(self)
