"""The functions on AWS. Each imports its own handler, so that a cold start loads nothing else.

Roles, queues, memory and all that Chalice can't say are in infrastructure/.
"""

import os
import sys
from pathlib import Path

from chalice import Chalice, Rate

if os.environ.get("AWS_CHALICE_CLI_MODE") and "deploy" in sys.argv:
    sys.exit("`chalice deploy` would leave out the table, the queues and the roles. Run `scripts/deploy STAGE`.")

sys.path.insert(0, str(Path(__file__).parent / "chalicelib"))

app = Chalice(app_name="pricedawn", configure_logs=False)
SET_IN_TEMPLATE = "arn:aws:sqs:region:account:set-in-infrastructure"


@app.schedule(Rate(1, unit=Rate.MINUTES))
def dispatcher(event):
    from pricedawn.aws.dispatcher import handle

    return handle(event.context)


@app.on_sqs_message(queue_arn=SET_IN_TEMPLATE, batch_size=1)
def fetcher(event):
    from pricedawn.aws.fetcher import handle

    return handle(event.to_dict(), event.context)


@app.on_sqs_message(queue_arn=SET_IN_TEMPLATE, batch_size=1, maximum_concurrency=4)
def worker(event):
    from pricedawn.aws.worker import handle

    return handle(event.to_dict(), event.context)


@app.on_sqs_message(queue_arn=SET_IN_TEMPLATE, batch_size=1)
def morning(event):
    from pricedawn.aws.morning import handle

    return handle(event.to_dict(), event.context)


@app.lambda_function()
def web(event, context):
    from pricedawn.aws.web import handle

    return handle(event, context)
