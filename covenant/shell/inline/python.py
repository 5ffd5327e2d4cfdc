"""Inline Python."""


def follow(call, code, args):
    call.unreadable(code)
