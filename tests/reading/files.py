"""Small files for the reader's tests."""

import io

import recsys_core as rc

ROWS = [
    (user, item, float(1 + (3 * at + 2 * place) % 5))
    for at, user in enumerate(["ana", "ben", "cy", "dee", "eli"])
    for place, item in enumerate(["Dune", "Emma", "War and Peace", "Kim"])
    if (at + place) % 6
]
WANTED = {(user, item): rating for user, item, rating in ROWS}


def lines(separator=",", rows=ROWS):
    return "".join(f"{user}{separator}{item}{separator}{rating:g}\n" for user, item, rating in rows)


CLEAN = "user,item,rating\n" + lines()


def file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, items=None, users=None, **options):
    return rc.load(file(content), items and file(items), users and file(users), **options)


def pairs(data):
    return {(row.user, row.item): row.rating for row in data.to_frame().itertuples()}


def with_values(values, name="rating"):
    return f"user;item;{name}\n" + "".join(
        f"u{at // 3};i{at % 3};{value}\n" for at, value in enumerate(values)
    )


def values(data):
    return data.to_frame().rating.tolist()
