"""Model selection and symbolic regression for scikit-learn."""

from gamete.core.optional import require

require("sklearn", "gamete.sklearn", "scikit-learn")

from gamete.sklearn.regressor import SymbolicRegressor  # noqa: E402
from gamete.sklearn.search import GeneticSearchCV  # noqa: E402
from gamete.sklearn.selector import GeneticFeatureSelector  # noqa: E402

__all__ = ["GeneticFeatureSelector", "GeneticSearchCV", "SymbolicRegressor"]
