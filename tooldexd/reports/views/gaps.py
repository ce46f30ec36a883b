"""Defines the field in which a reply says what it does not cover."""

from typing import Annotated

from pydantic import BaseModel, Field

from tooldexd.model.gap import Gap

Gaps = Annotated[
    list[Gap], Field(description="What this answer does not cover, or covers with old evidence.")
]


class GapList(BaseModel):
    gaps: Gaps
