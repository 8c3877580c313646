"""What the morning email must say about the stack itself."""

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.health import was_stopped_today
from pricedawn.aws.timetable import timetable
from pricedawn.language.problem import Problem, in_words


def notices(deployment: Deployment) -> list[str]:
    """Say, in the shop's language, that the fleet was stopped or that the latest settings are broken."""
    context = deployment.context
    fleet = Throttle(deployment.stack, context.store, context.clock).stored()
    times = timetable(context.settings, fleet, context.clock.now())
    problems = []
    if fleet.stopped:
        problems.append(Problem.of("stack.stopped"))
    elif was_stopped_today(fleet, times):
        problems.append(Problem.of("stack.was_stopped"))
    if deployment.settings_problem:
        problems.append(Problem.of("stack.broken_settings", cause=deployment.settings_problem))
    return [in_words(problem, context.settings.shop.language) for problem in problems]
