"""The engine in this process."""

from stylebridge.engine.jobs import Engine

LocalEngine = Engine
