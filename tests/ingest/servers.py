"""Loopback HTTP cameras, good and bad."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from tests.ingest.clips import FPS, numbered


@contextmanager
def http_camera(answer):
    """Yields the server: `url` is its address, and `requests` lists the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            with suppress(ConnectionError):
                answer(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/video", []
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()


def send(request, parts, content_type="application/octet-stream", every_s=1 / FPS):
    request.send_response(200)
    request.send_header("Content-Type", content_type)
    request.end_headers()
    for part in parts:
        request.wfile.write(part)
        time.sleep(every_s)


def send_file(request, data):
    request.send_response(200)
    request.send_header("Content-Length", str(len(data)))
    request.end_headers()
    request.wfile.write(data)


def jpeg(number):
    return cv2.imencode(".jpg", numbered(number))[1].tobytes()


def mjpeg(request, count=1000, every_s=1 / FPS):
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
    parts = (head % len(data) + data + b"\r\n" for data in map(jpeg, range(count)))
    send(request, parts, "multipart/x-mixed-replace; boundary=frame", every_s)


def stay_silent(request):
    request.rfile.read()
