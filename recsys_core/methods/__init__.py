"""One file per method. To add one, write its file and list its class here."""

from recsys_core.methods.base import Method
from recsys_core.methods.mf import MF
from recsys_core.methods.popular import Popular
from recsys_core.methods.profile import Profile
from recsys_core.methods.ridge import Ridge
from recsys_core.methods.svd import SVD

_LISTED: tuple[type[Method], ...] = (
    Popular,
    Profile,
    Ridge,
    MF,
    SVD,
)
METHODS = {method.name: method for method in _LISTED}
DEFAULT: Method = SVD()
