"""One small study, as a clean CSV file and as a frame, for tests that save it in other forms."""

import numpy as np
import pandas as pd

FORMULA = "sick ~ dose + town + strata(id)"
CLEAN = "id,sick,dose,town\n01,1,0.1,Köln\n01,0,0,Bonn\n1,1,12.25,Bonn\n1,0,,Bonn\n1,0,-3,Köln\n"
FRAME = pd.DataFrame(
    {
        "id": ["01", "01", "1", "1", "1"],
        "sick": [1, 0, 1, 0, 0],
        "dose": [0.1, 0, 12.25, np.nan, -3],
        "town": ["Köln", "Bonn", "Bonn", "Bonn", "Köln"],
    }
)
