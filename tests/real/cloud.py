"""Serves moto on loopback, and prints its port.

Each line on stdin is a command, and gets a line in answer. "save" keeps the cloud as it is, and "restore" goes back
to that. moto has its cloud in memory, so the saved cloud is a process that waits for its fork to end.
"""

import logging
import os
import socketserver
import sys
import threading
import warnings

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)
# The other threads are idle at a fork.
warnings.filterwarnings("ignore", message=".*multi-threaded.*")
server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app), threaded=True)

while True:
    # Werkzeug's own loop would close the socket when it ends.
    threading.Thread(target=socketserver.BaseServer.serve_forever, args=(server,), daemon=True).start()
    print(server.port, flush=True)
    if sys.stdin.readline().strip() != "save":
        os._exit(0)
    server.shutdown()
    if fork := os.fork():
        os.waitpid(fork, 0)
