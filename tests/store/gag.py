"""A link that goes silent: it refuses nothing and breaks nothing, as behind a dead switch."""

import socket
from contextlib import suppress
from threading import Event, Thread


class Gag:
    def __init__(self, server_port):
        self._server, self._open = ("127.0.0.1", server_port), Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.hold, self.release = self._open.clear, self._open.set
        self.release()
        Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.release()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._server)
                for ends in (near, far), (far, near):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink):
        with source, suppress(OSError):
            while (data := source.recv(2**16)) and self._open.wait():
                sink.sendall(data)
            self._open.wait()
            sink.shutdown(socket.SHUT_RDWR)
