"""How a study was understood, in words and counts that are safe to publish."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Description:
    formula: str
    design: str  # such as "1:1 pairs", "1:4 sets" or "k cases of m"
    rows: int  # complete rows kept, before counts repeat them
    subjects: int
    cases: int
    strata: int
    informative_strata: int  # those that hold both labels
    case_value: str
    reference_levels: dict[str, str]
    left_out: dict[str, int]  # reason -> rows
    role_columns: dict[str, str] = field(default_factory=dict)  # such as count -> its column
    subset: str = ""
    rewritten: dict[str, str] = field(default_factory=dict)  # as typed -> as read: x^2 -> I(x^2)
    notes: tuple[str, ...] = ()  # signs that the user may have meant another reading
    has_label: bool = True  # otherwise the response is a scale or a measurement, with no cases
    options: tuple[str, ...] = ()  # those not at their defaults, such as "ties = efron (clogit)"
    informative_subjects: int | None = None  # those of the informative strata

    @property
    def strata_line(self) -> str:
        """Count the strata, and those that are informative."""
        varied = "both a case and a control" if self.has_label else "more than one response"
        if self.informative_strata == self.strata:
            return f"{self.strata:,}, each with {varied}"
        line = f"{self.strata:,}, of which {self.informative_strata:,} hold {varied}"
        if self.informative_subjects is None:
            return line
        return f"{line}; those are informative, and have {self.informative_subjects:,} subjects"

    @classmethod
    def of_table(cls, rows: int, columns: int) -> "Description":
        """Describe a file that has no formula, and so no strata or cases."""
        return cls(
            "", f"a table of {rows:,} rows and {columns:,} columns", rows, rows, 0, 0, 0, "", {}, {}
        )
