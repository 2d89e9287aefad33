"""Messages between the checks and a student's process: a length, then JSON. Never pickle."""

import json
import socket
from collections.abc import Callable
from typing import Any

MAX_BYTES = 8_000_000


def send(channel: socket.socket, message: list[Any]) -> None:
    data = json.dumps(message, check_circular=False).encode()
    channel.sendall(len(data).to_bytes(4) + data)


def receive(channel: socket.socket, wait: Callable[[], None] = lambda: None) -> Any:
    """Return the next message, calling `wait` before each read.

    Raises EOFError if the other side has gone, and ValueError if it sent no message.
    """
    length = int.from_bytes(_read(channel, 4, wait))
    if length > MAX_BYTES:
        raise ValueError("the message is too long")
    try:
        return json.loads(_read(channel, length, wait))
    except RecursionError:
        raise ValueError("the message is nested too deeply") from None


def _read(channel: socket.socket, length: int, wait: Callable[[], None]) -> bytearray:
    data = bytearray()
    while len(data) < length:
        wait()
        chunk = channel.recv(length - len(data))
        if not chunk:
            raise EOFError
        data += chunk
    return data
