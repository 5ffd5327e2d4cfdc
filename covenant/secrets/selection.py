"""Which of the library's formats count, and under which rule of the pack."""

import enum


class SecretKind(enum.StrEnum):
    PRIVATE_KEY = "private-key"
    CLOUD_KEY = "cloud-key"
    SERVICE_TOKEN = "service-token"
    URL_PASSWORD = "url-password"


# Made to be published: they name an account, or are shipped to browsers and phones.
_PUBLIC = """
    adobe-client-id asana-client-id bitbucket-client-id devcycle-client-sdk-key devcycle-mobile-sdk-key
    discord-client-id flutterwave-public-key linkedin-client-id lob-pub-api-key looker-client-id mailgun-pub-key
    mapbox-api-token messagebird-client-id new-relic-browser-api-token plaid-client-id posthog-project-api-key
"""
# Nearly all that are committed are samples or test data.
_NO_TELLING_VALUE = "jwt jwt-base64 kubernetes-secret-yaml"
# Formats of our own cover these, and tell a placeholder from the real thing.
_OURS = """
    age-secret-key private-key gcp-service-account generic-credential-uri mongodb-connection-string
    azure-storage-account-key gcp-application-default-credentials curl-auth-user
    bitbucketcredentials codecatalystcredentials codecommitcredentials
"""
LEFT_OUT = frozenset((_PUBLIC + _NO_TELLING_VALUE + _OURS).split())

# The library reports these only beside the account's id, which it needs to try a key.
_NEEDLESSLY_PAIRED = """
    aikido-client-secret artifactory-api-key artifactory-reference-token azure-ad-client-secret canva-client-secret
    langfuse-secret-key.1 mongodb-atlas-service-account-secret packagistorgreadtoken packagistorgupdatetoken
    packagistsecret planetscale-api-token ramp-client-secret salesforce-access-token.1 supabase-project-api-key
"""
# The commonest leaks are worth no wait for the library.
_COMMONEST = "github-app-token github-fine-grained-pat github-oauth github-pat github-refresh-token"
# Their prefix and length are proof enough, so the library is not asked.
TELLING_ALONE = frozenset((_NEEDLESSLY_PAIRED + _COMMONEST).split())

_CLOUDS = tuple(
    "alibaba aws azure civo cloudflare digitalocean exoscale gcp ibm ovh scaleway upcloud vultr yandex".split()
)


def short_id(library_id: str) -> str:
    """Without the name of the collection that the rule came from."""
    return library_id.removeprefix("betterleaks.").removeprefix("veles.secrets/")


def kind_of(format_id: str) -> SecretKind:
    if format_id == "age-secret-key":
        return SecretKind.PRIVATE_KEY
    if format_id.startswith(_CLOUDS):
        return SecretKind.CLOUD_KEY
    return SecretKind.SERVICE_TOKEN
