"""Words to arguments: braces, parameters, arithmetic, splitting and globs."""
