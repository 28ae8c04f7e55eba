import pandas as pd

from recsys_core import search
from tests.tables import from_rows


def test_items_are_found_by_any_words_of_title_or_author():
    catalogue = pd.DataFrame(
        {
            "item": ["a", "b", "c"],
            "title": ["Les Misérables", "It (Deluxe)", "The Hobbit"],
            "author": ["Victor Hugo", None, "J.R.R. Tolkien"],
        }
    )
    index = search.item_search(from_rows([("u", "c", 1), ("v", "c", 2), ("u", "a", 3)], catalogue))
    found = {query: index.find(query, 5).tolist() for query in ("HUGO miserables", "it", "(", ".*")}
    assert found == {"HUGO miserables": ["a"], "it": ["b", "c"], "(": ["b"], ".*": []}
    assert index.find("", 2).tolist() == ["c", "a"]


def test_an_exact_id_leads():
    assert search.find_ids(pd.Index(["112", "31", "12"]), "12", 5).tolist() == ["12", "112"]
