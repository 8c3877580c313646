"""What the morning email must say about the stack itself."""

import tomllib
from importlib.resources import files

from pricedawn.aws.deployment import Deployment
from pricedawn.aws.fleet import Throttle
from pricedawn.aws.health import was_stopped_today
from pricedawn.aws.timetable import timetable


def notices(deployment: Deployment) -> list[str]:
    context, found = deployment.context, []
    words = tomllib.loads((files("pricedawn.aws") / f"words/{context.settings.shop.language}.toml").read_text("utf-8"))
    fleet = Throttle(deployment.stack, context.store, context.clock).stored()
    if was_stopped_today(fleet, timetable(context.settings, fleet, context.clock.now())):
        found.append(words["stopped" if fleet.stopped else "was_stopped"])
    if deployment.settings_problem:
        found.append(words["broken_settings"].format(problem=deployment.settings_problem))
    return found
