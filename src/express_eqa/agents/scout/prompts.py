"""What the scout says to a capable model."""

from express_eqa.base.contract import Task
from express_eqa.base.regions import REGIONS, UNKNOWN_REGION

PLAN = (
    "A robot with a camera will search a home to answer the question below. Plan its search. Write every "
    "name in English, whatever the question's language. Give a target for each place that must be seen: two "
    "to compare two rooms. Where a thing is asked for by its use, name the likeliest thing and give others "
    "as alternatives. A room is one of: {rooms}.\n\nQuestion: {question}{choices}"
)
LEAD = (
    'A robot is searching a home to answer: "{question}"\n'
    "It needs to find {sought}. Is that the thing just below the disc marked A?"
)
VIEW = 'A robot is searching a home to answer: "{question}"\nDoes this picture clearly show {sought}?'
WAY = (
    'A robot is searching a home to answer: "{question}"\n'
    "It needs to find {sought}. Choose where it should explore next. This is its present view:"
)
OPTION = "Picture {number}: it could walk {metres:.0f} m to look round the disc marked A."
VIEWS = "These are views of one home, the most telling last. The same thing may show in several.\n"


def plan(task: Task) -> str:
    rooms = ", ".join(region for region in REGIONS if region != UNKNOWN_REGION)
    choices = f"\nChoices: {'; '.join(task.choices)}" if task.choices else ""
    return PLAN.format(rooms=rooms, question=task.question, choices=choices)
