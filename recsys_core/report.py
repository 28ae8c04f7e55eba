"""What was read, assumed and left out."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Report:
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join(self.notes)
