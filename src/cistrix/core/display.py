"""How results show themselves in a notebook."""


class Displayed:
    """IPython shows these as `report/notebook.py` draws them.

    It is for results in the layers below `report`. Those of `workflows` call it themselves.
    """

    def _repr_html_(self) -> str:
        # The one import that points up the layers. Only a notebook ever makes it.
        from cistrix.report.notebook import notebook_html

        return notebook_html(self)
