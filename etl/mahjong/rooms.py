"""Tenhou's rooms. It imports nothing, so checking an option against them is instant."""

ROOMS = ("ippan", "joukyuu", "tokujou", "houou")
