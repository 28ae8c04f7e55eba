"""The usual names of columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_USER = (
    "user|reader|customer|member|reviewer|rater|person|respondent|participant|client|visitor"
    "|viewer|listener|student|learner|subscriber|shopper|buyer|patron|borrower|player|critic"
    "|voter|guest|consumer|cust|usr|account|profile"
    "|benutzer|nutzer|kunde|kunden|leser|utilisateur|lecteur|usuario|cliente|lector|utente"
    "|gebruiker|klant|lezer"
)
_ITEM = (
    "item|book|movie|film|product|prod|track|song|game|anime|show|article|business|restaurant"
    "|course|lecture|video|recipe|joke|beer|wine|hotel|place|app|podcast|episode|content|stock"
    "|artikel|buch|produkt|livre|produit|libro|livro|pelicula|producto|articulo|prodotto|boek"
)
_ID = "(id|no|nr|num|number|nummer|key|code|uuid|idx|index|ref)"
_TITLE = "title|titel|titre|titulo|titolo"
_RATING = "ratings?|stars?|bewertung|sterne|calificacion|valoracion|puntuacion|voto|beoordeling"
_SUMMARY = "avg|average|mean|median|total|sum|num|number|count|imdb|predicted|helpful"
_COUNT = (
    "play|purchase|click|view|listen|visit|order|event|interaction|stream|download|loan|checkout"
    "|read|watch|unit|borrow"
)

# For each role, patterns over a name's letters and digits, the surest first.
ROLES: dict[str, tuple[str, ...]] = {
    "user": (
        f"({_USER})s?{_ID}|id(de|du|del)?({_USER})|uid",
        f"({_USER})s?",
        f"({_USER})s?(name|email)|(your|full|screen|nick)name|ratedby|login|who",
        f".+(user|customer|member|reader){_ID}|(your)?email(address)?",
    ),
    "item": (
        f"({_ITEM})s?{_ID}|id(de|du|del)?({_ITEM})|iid",
        f"({_ITEM})s?",
        "(book)?isbn(10|13)?|(parent)?asin|sku|ean|upc|barcode|t?const|imdbid|tmdbid",
        f".+(item|book|movie|product){_ID}|(work|title){_ID}|(lineitem|variant)sku",
        f"({_ITEM})?({_TITLE})|({_ITEM}|lineitem)name",
        f"(album|artist){_ID}",
        "(album|artist)(name)?",
    ),
    "rating": (
        f"(my|your|user|star)?({_RATING})(value|given|score)?",
        f"(overall|review|{_ITEM})({_RATING})(value|given|score)?",
        f"({_RATING}|score)(outof|of)?\\d+(to)?\\d*(stars)?",
        f"(my|your|user|overall|review|{_ITEM})?score|overall|rate|rated|grade|vote|nota",
        f"(?!{_SUMMARY}).*(rating|stars)|liked?|thumbs?(up)?|(is)?recommended|preference|pref",
    ),
    "count": (
        f"(n|num|numberof|total)?({_COUNT})(s|es|counts?)|counts?|freq(uency)?"
        f"|({_ITEM}|lineitem|order)?(quantity|qty)(ordered|sold)?"
        "|times(played|read|bought|purchased|viewed|watched|borrowed)?|anzahl|menge|cantidad",
        "(has|is)?(purchased|bought|clicked|viewed|played|watched|listened|borrowed|owned)",
        "(hours|minutes|seconds|ms)(played|watched|listened|read)?|(play|watch)time.*",
    ),
    "time": (
        "(date|time)(rated|reviewed)|(rating|review|rated)(date|time|timestamp|at|on)",
        "(unix|event)?(review)?(timestamp|datetime|time|date|epoch)(utc|ms|s)?|ts|when|day"
        "|datum|fecha|data|zeit|zeitstempel",
        "(?!.*(birth|publi|release|join|signup|regist))"
        "(date.+|.+(date|timestamp|datetime)|.+ed(at|on)|created|updated|(start|end|completion)time)",
    ),
    "title": (
        f"({_ITEM})?({_TITLE})",
        f"({_ITEM}|lineitem)name|primarytitle",
        "name|originaltitle",
    ),
    "first name": ("(first|given|fore)name|vorname|prenom|voornaam",),
    "surname": ("(last|family|sur)name|nachname|apellidos?|cognome|achternaam",),
    "description": (f"({_ITEM})?(description|desc)|bezeichnung|designation|descripcion",),
    "author": (f"({_ITEM})?(authors?|writers?|autor|auteur)(names?)?",),
    "year": (
        "year|jahr|annee|ano",
        ".*(publication|published|release|pub|start)year|yearof.+|yearpublished",
    ),
    "series": ("series(name|title)?",),
    "genres": ("genres?|generos?",),
    "image": ("(image|cover|poster|thumbnail|img)(url|link|image)?m?", "imageurl[sl]"),
    # Columns that are never a user, an item or its rating.
    "other": (
        f"({_SUMMARY}|std|sd)(of)?(ratings?|scores?)?|(unit)?price|cost|amount|revenue|age|gender"
        "|sex|zip(code)?|post(al)?code|city|country|region|location|occupation|phone|comments?"
        "|notes?|reviews?(text)?|text|summary|description|tags?|category|type|status|source"
        "|event(type)?|responsetype|action|rank|month|week|pages|progress|duration(inseconds)?|finished"
        "|size|season|episode|position|line(number|no)?|hour|weekday|dayofweek|quarter|store(id)?"
        "|branch|discount|tax|version|edition|volume|chapter|addtocartorder|reordered"
        "|verified.*|helpful.*|howold.*|(whatis)?yourage|row|index|unnamed\\d+"
        f"|(row|order|invoice|review|rating|transaction|response|record){_ID}",
    ),
}
_LABEL = re.compile(f"name|(response)?{_ID}|nom|nombre")
_PATTERNS = {role: [re.compile(p) for p in patterns] for role, patterns in ROLES.items()}


def squashed(text: str) -> str:
    """Only the letters and digits, in lower case and without accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


@lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    """Without a unit or type after it, as in "Rating (1-5)" or "user_id:token"."""
    return squashed(re.sub(r"(?<=\w)\s*(\(.*\)|:(token|float))$", "", name.replace("#", " no")))


def rank(name: str, role: str) -> int | None:
    """How surely `name` means `role`: 0 is surest."""
    stem = _stem(name.lstrip("# "))
    return next((at for at, p in enumerate(_PATTERNS[role]) if p.fullmatch(stem)), None)


def best(names: Sequence[str], role: str, taken: Sequence[int | None] = ()) -> list[int]:
    """The columns whose names fit `role` best."""
    ranks = {at: rank(name, role) for at, name in enumerate(names) if at not in taken}
    surest = min((value for value in ranks.values() if value is not None), default=-1)
    return [at for at, value in ranks.items() if value == surest]


def first(names: Sequence[str], role: str, taken: Sequence[int | None] = ()) -> int | None:
    return next(iter(best(names, role, taken)), None)


def has_role(name: str, roles: Sequence[str] = tuple(ROLES)) -> bool:
    return any(rank(name, role) is not None for role in roles)


def is_label(name: str) -> bool:
    """A name such as "id" or "name", which does not say whose."""
    return bool(_LABEL.fullmatch(_stem(name))) or has_role(name, ["first name", "surname"])


def is_code(name: str) -> bool:
    """Digits in such a column identify something, and are not an amount."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    codes = r"\b(ids?|code|key|zip|ean|upc|sku|asin|phone)\b|isbn|title|name|(zip|post|bar)code"
    return bool(re.search(f"{codes}|^({_USER}|{_ITEM}|imdb|tmdb)id$", words))
