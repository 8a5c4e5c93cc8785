"""The command line. It imports nothing heavy, so that help and mistakes are answered at once."""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from pathlib import Path

from concordant import __version__
from concordant.study.column_roles import ROLES, flag

_EXAMPLES = {
    "run": """concordant run
concordant run --implementation my_stats.py --baseline last_release
concordant run --config studies.yaml --profile slurm""",
    "check": """concordant check study.csv "case ~ smoking + age + strata(set)"
concordant check study.sas7bdat "status ~ dose + strata(centre, set)" --case 2
concordant check --table 8,11,8,3 --table-counts pairs""",
    "accept": "concordant accept results --to known-failures.yaml",
    "hunt": "concordant hunt --implementation my_stats.py --method clogit --seconds 120",
    "verify": "concordant verify results",
    "init": "concordant init validation",
    "setup-r": "concordant setup-r",
}
_EXIT_STATUS = "exit status: 0 pass, 1 fail, 2 bad input, 3 incomplete"


def parser(*, method_options: bool = True) -> ArgumentParser:
    """Build the parser. Finding the methods' options loads NumPy, and only `check` needs them."""
    top = ArgumentParser(
        prog="concordant",
        description="Check statistics for matched and stratified data against R, published\n"
        "figures and a high-precision calculation.",
        epilog=_epilog(*(example.partition("\n")[0] for example in _EXAMPLES.values())),
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"concordant {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, action: str, purpose: str) -> ArgumentParser:
        added = commands.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=_epilog(*_EXAMPLES[name].splitlines()),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        added.set_defaults(action=action)
        return added

    _run(command("run", "validate.run", "validate the built-in datasets and those in a config"))
    check = command("check", "validate.check", "validate the analysis of one study")
    _check(check)
    if method_options:
        _method_options(check)
    _accept(
        command("accept", "tools.accept", "record a run's failures, so that only new ones fail")
    )
    _hunt(command("hunt", "tools.hunt", "search for studies that an implementation gets wrong"))
    verify = command("verify", "tools.verify", "check that a result folder has not been changed")
    verify.add_argument("folder", type=Path, metavar="DIR", help="a result folder, or a zip of one")
    init = command("init", "tools.init", "write a commented config and an example plug-in")
    init.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        nargs="?",
        default=Path(),
        help="where to write them (default: the current folder)",
    )
    command("setup-r", "tools.setup_r", "install R and its packages, without root")
    return top


def _epilog(*examples: str) -> str:
    return "\n".join(["examples:", *(f"  {example}" for example in examples), "", _EXIT_STATUS])


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1_000_000:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 to 1,000,000")
    return int(text)


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 1_000_000:
        raise ArgumentTypeError(f"'{text}' is not a number of seconds, above 0 and up to 1,000,000")
    return float(text)


def _run(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--config",
        type=Path,
        metavar="FILE",
        help="the settings (default: config.yaml in the current folder, if there is one)",
    )
    add(
        "--dataset",
        action="append",
        default=[],
        metavar="NAME",
        help="run only this dataset; may be repeated",
    )
    add("--fresh", action="store_true", help="compute everything again, reusing no earlier result")
    add("--survey", action="store_true", help="also run statsmodels, SciPy and pingouin")
    _validation(command)


def _check(command: ArgumentParser) -> None:
    add = command.add_argument
    add("file", nargs="?", metavar="FILE", help="CSV, TSV, Excel, SAS, Stata, SPSS, Parquet or rds")
    add("formula", nargs="?", metavar="FORMULA", help='such as "case ~ smoking + strata(set)"')
    add(
        "--method",
        dest="methods",
        action="append",
        metavar="M",
        help="run this method; may be repeated (default: those that apply)",
    )
    add("--level", metavar="P", help="the confidence level (default: 0.95)")
    add(
        "--r-time-limit",
        type=_seconds,
        metavar="SECONDS",
        help="how long R may spend on one method (default: 600)",
    )
    add = command.add_argument_group("how to read the study").add_argument
    for name, role in ROLES.items():
        add(flag(name), metavar="COLUMN", help=role.help)
    add("--subset", metavar="CONDITION", help='the rows to keep, such as "age >= 18"')
    add("--case", metavar="VALUE", help="which value of the response means a case")
    add(
        "--reference",
        action="append",
        default=[],
        metavar="COLUMN=LEVEL",
        help="the level that a factor's other levels are compared with",
    )
    add(
        "--missing",
        action="append",
        metavar="[COLUMN=]CODE",
        help="a code for a missing value, such as bmi=99; may be repeated",
    )
    add(
        "--letter-case",
        action="append",
        default=[],
        metavar="COLUMN=ignore|keep",
        help="join spellings such as Male and male (ignore), or keep them apart",
    )
    add(
        "--wide",
        action="append",
        default=[],
        metavar="NAME=COL1,COL0",
        help="for a file with one row for each pair: a variable's two columns, the case's first",
    )
    add("--table", metavar="A,B,C,D", help="a bare 2×2 table, row by row, in place of a file")
    add("--table-counts", choices=["pairs", "subjects"], help="what the table counts")
    add("--sheet", metavar="NAME", help="the workbook's sheet that holds the study")
    add("--encoding", metavar="NAME", help="the file's encoding, such as cp1252")
    add("--separator", metavar="CHARACTER", help="what separates a text file's fields")
    add("--decimal", metavar="CHARACTER", help="the decimal mark")
    add("--header-row", metavar="N", help="the line that holds the column names, or 0 if none")
    _validation(command)


def _method_options(command: ArgumentParser) -> None:
    from concordant.methods.catalogue import method_options

    for name, option in method_options().items():
        if isinstance(option.default, bool):
            command.add_argument(flag(name), action="store_const", const=True, help=option.meaning)
        elif option.each:
            each, meaning = flag(option.each), f"{option.meaning}; may be repeated"
            command.add_argument(
                each, dest=name, action="append", metavar="NAME=TEXT", help=meaning
            )
        else:
            meaning = f"{option.meaning} (default: {option.default})".replace("%", "%%")
            action = "append" if option.repeatable else "store"
            command.add_argument(
                flag(name), action=action, choices=option.choices or None, help=meaning
            )


def _validation(command: ArgumentParser) -> None:
    add = command.add_argument_group("what else to judge").add_argument
    for option, metavar, meaning in (
        ("--implementation", "FILE.py", "a Python file with your functions; may be repeated"),
        ("--results", "FILE", "a table of the numbers that your own analysis gave"),
    ):
        add(option, type=Path, action="append", default=[], metavar=metavar, help=meaning)
    add(
        "--known-failures",
        type=Path,
        metavar="FILE",
        help="allow the failures that `concordant accept` recorded in this file",
    )
    add(
        "--baseline",
        type=Path,
        metavar="DIR",
        help="fail if anything is worse than in this earlier result folder",
    )
    add = command.add_argument_group("running").add_argument
    add(
        "--out",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="the result folder (default: results)",
    )
    add("--include-data", action="store_true", help="copy the subjects' rows into the results")
    add(
        "--oracle-time-limit",
        type=_seconds,
        metavar="SECONDS",
        help="how long the oracle may take for one method on one study (default: 600)",
    )
    add("--cores", type=_positive, metavar="N", help="how many cores to use (default: all)")
    add("--profile", metavar="P", help="a Snakemake profile: `slurm`, a name or a folder")
    add("--verbose", action="store_true", help="show Snakemake's own output")


def _accept(command: ArgumentParser) -> None:
    add, default = command.add_argument, Path("known-failures.yaml")
    add("folder", type=Path, metavar="RESULTS", help="a result folder, or a zip of one")
    add(
        "--to",
        type=Path,
        default=default,
        metavar="FILE",
        help=f"the file to write or update (default: {default})",
    )


def _hunt(command: ArgumentParser) -> None:
    add = command.add_argument
    add(
        "--implementation",
        required=True,
        metavar="FILE.py",
        help="a plug-in, the name of one in the config, or `concordant` for our own statistics",
    )
    add(
        "--config",
        type=Path,
        metavar="FILE",
        help="the config that declares its conventions (default: config.yaml)",
    )
    add(
        "--method",
        dest="methods",
        action="append",
        metavar="M",
        help="search this method; may be repeated (default: all that it provides)",
    )
    add(
        "--known-failures",
        type=Path,
        metavar="FILE",
        help="set aside failures like those in this file",
    )
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the seed of the random studies (default: 0)",
    )
    add(
        "--seconds",
        type=_positive,
        default=60,
        metavar="N",
        help="how long to search (default: 60)",
    )
    add(
        "--out",
        type=Path,
        default=Path("findings"),
        metavar="DIR",
        help="where to save the findings (default: findings)",
    )
