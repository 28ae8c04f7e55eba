"""Command-line options for every method's settings, made from their declarations."""

import argparse
from pathlib import Path

from recsys_core.cli.console import console_progress, say
from recsys_core.cli.reading_options import load_from
from recsys_core.errors import SettingsError
from recsys_core.methods import DEFAULT, METHODS
from recsys_core.methods.base import Method
from recsys_core.recommender import Recommender, train

MODEL_SUFFIX = ".recsys"
_SETTINGS = sorted({name for method in METHODS.values() for name in method.settings()})


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("method")
    group.add_argument("--method", type=str.lower, choices=METHODS, help=f"default: {DEFAULT.name}")
    for name in _SETTINGS:
        uses = {m.name: m.settings()[name] for m in METHODS.values() if name in m.settings()}
        choices = dict.fromkeys(choice for use in uses.values() for choice in use.choices)
        defaults = ", ".join(f"{method} {use.default}" for method, use in uses.items())
        group.add_argument(
            f"--{name.replace('_', '-')}",
            metavar="|".join(choices) or "NUMBER",
            help=f"{next(iter(uses.values())).help} (default: {defaults})".replace("%", "%%"),
        )
    group.add_argument(
        "--save",
        metavar=f"FILE{MODEL_SUFFIX}",
        help="keep the trained model; give that file in place of the ratings to skip training",
    )


def method_from(args: argparse.Namespace) -> Method:
    return METHODS[args.method or DEFAULT.name].from_text(_given_settings(args))


def recommender_from(args: argparse.Namespace) -> Recommender:
    """Trained on the ratings file, or opened if that is a saved model."""
    if Path(args.ratings).suffix == MODEL_SUFFIX:
        from recsys_core.store import open_model

        if args.method or _given_settings(args):
            raise SettingsError("A saved model keeps its method. Give the ratings to train anew.")
        return open_model(args.ratings)

    if args.save and Path(args.save).suffix != MODEL_SUFFIX:
        raise SettingsError(f"Give --save a name that ends in {MODEL_SUFFIX}.")
    method, data = method_from(args), load_from(args)
    say(data.report)
    recommender = train(data, method, progress=console_progress())
    for note in recommender.notes:
        say(note)
    if args.save:
        recommender.save(args.save)
    return recommender


def _given_settings(args: argparse.Namespace) -> dict[str, str]:
    return {name: value for name in _SETTINGS if (value := getattr(args, name)) is not None}
