"""The motif formats that can be written, in a module light enough for `--help`."""

from typing import Literal

MotifFormat = Literal["meme", "jaspar", "homer", "transfac"]
