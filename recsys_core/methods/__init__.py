"""One file per method. To add one, write its file and list its class here."""

from recsys_core.methods.auto import Auto
from recsys_core.methods.base import Method
from recsys_core.methods.bayesian import Bayesian
from recsys_core.methods.ease import EASE
from recsys_core.methods.implicit_als import ImplicitALS
from recsys_core.methods.knn import KNN
from recsys_core.methods.mf import MF
from recsys_core.methods.popular import Popular
from recsys_core.methods.profile import Profile
from recsys_core.methods.ridge import Ridge
from recsys_core.methods.svd import SVD

_LISTED: tuple[type[Method], ...] = (
    Auto,
    Popular,
    Profile,
    Ridge,
    MF,
    SVD,
    Bayesian,
    KNN,
    EASE,
    ImplicitALS,
)
METHODS = {method.name: method for method in _LISTED}
DEFAULT: Method = Auto()
