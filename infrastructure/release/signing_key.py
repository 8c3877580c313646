"""Make the key with which a stage signs its requests."""

from botocore.exceptions import ClientError

from pricedawn.aws.clients import client, code_of, reaching
from pricedawn.aws.stack import Stack
from pricedawn.fetch.signing import new_key
from pricedawn.jobs.crawl.bot_keys import DEPLOYED_KEY_SECRET, DIRECTORY_PATH
from pricedawn.model.address import origin_of
from pricedawn.settings.bot import BotSettings


def set_up_signing(stack: Stack, bot: BotSettings) -> str:
    """Make the stage's key, unless it has one or the settings want none. Give a line on how requests are signed.

    The key is no part of the stack, so it outlives a rollback and the stack's deletion.
    """
    if not bot.sign:
        return "Requests go unsigned, since [bot] has `sign = false`."
    if bot.signing_secret:
        return _where_keys_are(stack, bot.signing_secret, bot.signature_agent or bot.info_url)
    secret_id = stack.secret_prefix + DEPLOYED_KEY_SECRET
    with reaching(f"The secret {secret_id}"):
        try:
            is_usable = not client("secretsmanager").describe_secret(SecretId=secret_id).get("DeletedDate")
        except ClientError as error:
            if code_of(error) != "ResourceNotFoundException":
                raise
            description = "Signs pricedawn's requests to shops (Web Bot Auth)."
            client("secretsmanager").create_secret(Name=secret_id, Description=description, SecretString=new_key())
            is_usable = True
    if not is_usable:
        return (
            f"Note: requests go unsigned, since the secret {secret_id} awaits deletion. "
            f"Run `aws secretsmanager restore-secret --secret-id {secret_id}`."
        )
    return _where_keys_are(stack, DEPLOYED_KEY_SECRET, bot.signature_agent or stack.web_url)


def _where_keys_are(stack: Stack, secret_name: str, agent: str) -> str:
    directory = origin_of(agent) + DIRECTORY_PATH
    line = f"Requests are signed with the key in {secret_name}. Shops find its public half at {directory}"
    if origin_of(agent) == origin_of(stack.web_url):
        return line
    return f"{line}, which is not this stack: see that it leads here, or set `signature_agent` to {stack.web_url}"
