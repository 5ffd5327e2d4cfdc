"""One policy file that holds people, coding agents and CI to the same rules."""

__all__ = ["CheckOutcome", "ConfigError", "Finding", "LoadedConfig", "Policy", "load_config", "run_covenant_check"]

# The resident's client imports this package on every hook call, so nothing loads before its first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.api import CheckOutcome, LoadedConfig, load_config, run_covenant_check
    from covenant.core.errors import ConfigError
    from covenant.core.verdict import Finding
    from covenant.policy.model import Policy
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'covenant' has no attribute '{name}'")
        from covenant import api

        return getattr(api, name)
