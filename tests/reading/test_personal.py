import pytest

import recsys_core as rc
from tests.reading.files import file, read

BOOKS = read(
    "user,book_id,rating\na,1,10\na,2,1\nb,3,6\nb,4,7\nb,5,7\n",
    "book_id,isbn,title,author\n1,441172717,Dune,Frank Herbert\n2,,Emma,Jane Austen\n"
    "3,,The Hobbit,J.R.R. Tolkien\n4,,Home,Toni Morrison\n5,,Kim,Rudyard Kipling\n",
)
FILMS = read(
    "a::0024216::5\na::0360717::1\nb::0133093::3\n",
    "0024216::King Kong (1933)::\n0360717::King Kong (2005)::\n"
    "0133093::Matrix, The (1999)::Action\n",
)
GOODREADS = """Book Id,Title,Author,ISBN,My Rating,Average Rating,Exclusive Shelf
2,Der Wüstenplanet,Frank Herbert,"=""0441172717""\",5,4.2,read
1,Emma,Jane Austen,"=""\""\",0,4.0,read
70,"The Hobbit (Middle-earth, #0)",J. R. R. Tolkien,"=""\""\",3,4.3,read
71,Home,Marilynne Robinson,"=""\""\",4,4.0,read
72,Kim,Rudyard Kipling,"=""\""\",0,3.7,to-read
"""


def test_goodreads_by_isbn_and_title_and_never_by_a_chance_id():
    found = rc.read_history(file(GOODREADS), BOOKS)
    assert found.history == {"1": 10, "2": None, "3": 6}
    assert (found.unmatched, found.match_rate) == (["Home"], 0.75)
    assert "3 of the 4" in str(found)


def test_letterboxd_by_title_and_year():
    export = "Date,Name,Year,Letterboxd URI,Rating\n2024-01-01,King Kong,2005,u,0.5\n"
    export += "2024-01-01,The Matrix,1999,v,4.5\n2024-01-01,King Kong,1976,w,2\n"
    assert rc.read_history(file(export), FILMS).history == {"0360717": 1, "0133093": 4.5}


def test_imdb_by_id_even_without_a_catalogue():
    export = "Const,Your Rating,Title,IMDb Rating,Year\ntt0024216,8,King Kong,7.9,1933\n"
    for data in (FILMS, read("a::0024216::5\na::0360717::1\n")):
        assert rc.read_history(file(export), data).history == {"0024216": 4}


def test_a_list_of_ones_own():
    assert rc.read_history(file("title,rating\nDune,7\nKim,\n"), BOOKS).history == {
        "1": 7,
        "5": None,
    }
    with pytest.raises(rc.DataError, match="scale"):
        rc.read_history(file("title,rating\nDune,70\n"), BOOKS)


def test_the_wrong_file_in_either_place_says_where_it_belongs():
    with pytest.raises(rc.DataError, match="Cold start"):
        read(GOODREADS)
    with pytest.raises(rc.DataError, match="several people"):
        rc.read_history(file("user,title,rating\na,Dune,5\nb,Dune,4\n"), BOOKS)
    with pytest.raises(rc.DataError, match="None of"):
        rc.read_history(file(GOODREADS), FILMS)
