"""What each study is about, and whose data it uses, for the report."""

_STUDIES = {
    "lego": (
        "lego",
        "Which colors go together in LEGO sets? Each set is read as a bag of colored pieces.",
        "Rebrickable. LEGO is a trademark of the LEGO Group, which has no part in this",
    ),
    "movie": (
        "movies",
        "What are films about, and does a plot give its genres away? "
        "Each film is read by its plot.",
        "the CMU Movie Summary Corpus, by Bamman, O'Connor and Smith (CC BY-SA)",
    ),
    "penguin": (
        "penguins",
        "Do measurements alone tell three species of penguin apart? The "
        "model never sees the species.",
        "Kristen Gorman and Palmer Station LTER, packaged by Horst, Hill and Gorman (CC0)",
    ),
}


def about(model: str, made_up: list[str]) -> str:
    if not (study := _STUDIES.get(model.partition("_")[0])):
        return ""
    source, question, credit = study
    return (
        f"{question} "
        f"{'The data is made up' if source in made_up else f'The data is from {credit}'}."
    )
