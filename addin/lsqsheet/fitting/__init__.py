"""Models, solvers, statistics and prediction: arrays in, a Fit out."""

from lsqsheet.fitting.groups import Groups, fit_groups
from lsqsheet.fitting.inference.prediction import Limits
from lsqsheet.fitting.inference.statistics import Anova, FTest, Term
from lsqsheet.fitting.models.model import Model
from lsqsheet.fitting.models.presets import PRESETS, Preset
from lsqsheet.fitting.result import Fit
from lsqsheet.fitting.solve import fit

__all__ = ["PRESETS", "Anova", "FTest", "Fit", "Groups", "Limits", "Model", "Preset", "Term", "fit", "fit_groups"]
