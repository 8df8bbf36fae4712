"""The type of a count in a result file, where a negative one is refused."""

from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=0)]
