"""The builtin runtime: operators are prepared here and become calls into firmware/builtin."""
